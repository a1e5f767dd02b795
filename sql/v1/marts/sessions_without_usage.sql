/*
description = """
Which sessions were active, but have no token counts? Their tokens are unavailable, not zero. They have no model, so a
filter on models excludes them all."""
grain = "one row per (source, session_id)"
key = ["source", "session_id"]
inherits = ["messages"]

[columns]
started_at = "The time of the session's first prompt or tool call."
*/
with activity as (
    select source, session_id, project, occurred_at, file from {{ref "messages"}} where kind = 'prompt'
    union all
    select source, session_id, project, occurred_at, file from {{ref "tool_calls"}}
),

sessions_with_usage as (
    select source, session_id from {{ref "lake_usage_events"}}
    union
    select t.source, coalesce(r.session_id, t.session_id)
    from {{ref "lake_client_totals"}} as t
    left join {{ref "lake_session_runs"}} as r on r.source = t.source and r.logged_session_id = t.session_id
    where t.snapshot_tokens > 0
)

select
    a.source,
    a.session_id,
    min(a.project) as project,
    min(a.occurred_at) as started_at,
    min(a.file) as file
from activity as a
where
    {{in_model "cast(null as string)"}}
    and not exists (select 1 from sessions_with_usage as c where c.source = a.source and c.session_id = a.session_id)
group by a.source, a.session_id
