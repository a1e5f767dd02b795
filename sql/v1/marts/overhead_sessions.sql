/*
description = """
Did caveman pay for its rules in each session? Savings and nets are estimates, which overhead_parts explains. They are
null unless a response has an observed or assumed ratio."""
grain = "one row per session with evidence of a mode, including off"
key = ["session_id"]
inherits = ["overhead_parts", "compute_overhead_metrics"]

[columns]
output_by_mode = "Output tokens by caveman's mode."
est_saved_tokens = "The tokens saved according to the last snapshot in caveman's history."
est_saved_usd = "The dollars saved according to that snapshot."
*/
with totals as (
    select
        session_key,
        session_id,
        min(basis) as basis,
        min_by(project, started_at) as project,
        min(started_at) as started_at,
        {{compute_overhead_metrics}}
    from {{ref "overhead_parts"}}
    group by session_key, session_id
),

modes as (
    select
        session_key,
        map_from_entries(list_sort(list((mode, cast(tokens as bigint))))) as output_by_mode
    from (select session_key, mode, sum(output_tokens) as tokens from {{ref "overhead_parts"}} where mode is not null group by all)
    where tokens is not null
    group by session_key
)

select
    t.* exclude (session_key),
    coalesce(m.output_by_mode, map {}) as output_by_mode,
    h.reported_saved_tokens as est_saved_tokens,
    h.reported_saved_usd as est_saved_usd
from totals as t
left join modes as m on m.session_key = t.session_key
left join {{ref "caveman_history"}} as h on h.session_key = t.session_key
