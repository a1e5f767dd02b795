/*
description = "The sums of adoption_calls that the other adoption views share."
grain = "one row per (source, session_id, project, day, scope, status, supported_command)"
key = ["source", "session_id", "project", "day", "scope", "status", "supported_command"]
materialized = true
*/
select
    source, session_id, project, day, scope, status, supported_command, rtk_equivalent, estimated_savings_pct,
    min(occurred_at) as started_at,
    max(occurred_at) as ended_at,
    count(*) as calls,
    count(*) filter (is_disabled) as disabled_calls,
    cast(sum(segments) as bigint) as segments,
    cast(sum(covered_segments) as bigint) as covered_segments,
    cast(sum(result_bytes) as bigint) as result_bytes,
    sum(cost_usd) as result_usd,
    sum(result_bytes * estimated_saved_fraction) as removable_bytes,
    sum(cost_usd * estimated_saved_fraction) as removable_usd
from {{ref "adoption_calls"}}
left join {{ref "int_tool_result_costs"}} using (source, tool_call_id)
group by all
