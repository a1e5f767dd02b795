/*
description = "What did each session cost, its subagents included? Under a period filter, only the calls within it count."
grain = "one row per (source, session_id)"
key = ["source", "session_id"]
inherits = ["spend", "compute_spend_metrics", "describe_session"]
portable = true
*/
select
    source,
    session_id,
    {{describe_session}}
from (select *, occurred_at as started_at, occurred_at as ended_at from {{ref "spend"}})
group by source, session_id
