/*
description = """
What do the providers' saved reports say? A line is omitted if a newer file of the same provider, kind and organization
covers its time."""
grain = "one row per line of the newest file for its time"
key = ["line_id"]
inherits = ["lake_statement_lines"]
*/
with statements as (
    select
        statement_id, provider, kind, min(organization) as organization, min(covers_from) as covers_from, max(covers_until) as covers_until,
        row_number() over (order by min(saved_at), max(covers_until), count(*), statement_id) as recency
    from {{ref "lake_statement_lines"}}
    group by statement_id, provider, kind
)

select l.*
from {{ref "lake_statement_lines"}} as l
inner join statements as own on own.statement_id = l.statement_id
where
    {{in_period "l.occurred_at"}}
    and not exists (
        select 1
        from statements as newer
        where
            newer.provider = own.provider and newer.kind = own.kind and coalesce(newer.organization = own.organization, true)
            and newer.recency > own.recency and l.occurred_at >= newer.covers_from and l.occurred_at < newer.covers_until
    )
