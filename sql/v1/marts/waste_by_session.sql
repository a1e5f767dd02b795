/*
description = """
How much of each session's cost was avoidable? The amounts are estimates, and null where nothing has a price or the
agent logs no tool results."""
grain = "one row per (source, session_id) with logged calls"
key = ["source", "session_id"]
inherits = ["waste"]
materialized = true

[columns]
started_at = "The time of the first call."
calls = "Logged calls."
logged_cost_usd = "What they cost."
billing_tokens = "All input and all output."
covered_tokens = "The billing tokens whose price is known."
coverage_pct = "The share of their tokens whose price is known."
large_results_usd = "The estimated cost of carrying large tool results through later calls."
repeated_reads_usd = "The estimated cost of reading unchanged files again."
idle_gaps_usd = "The cost of writing the cache again after pauses."
avoidable_usd = "Those three together."
*/
with costs as (
    select
        source,
        session_id,
        min(occurred_at) as started_at,
        count(*) as calls,
        round(sum(cost_usd), 10) as logged_cost_usd,
        cast(sum(billing_tokens) as bigint) as billing_tokens,
        cast(sum(covered_tokens) as bigint) as covered_tokens,
        case when count(output_usd) > 0 then 0 end as zero_usd
    from {{ref "int_call_costs"}}
    group by source, session_id
),

estimates as (
    select
        source,
        session_id,
        min(project) as project,
        sum(case when kind = 'large-result' then cost_usd end) as large_usd,
        sum(case when kind = 'repeated-read' then cost_usd end) as repeated_usd,
        sum(case when kind = 'idle-gap' then cost_usd end) as idle_usd,
        sum(cost_usd) as total_usd
    from {{ref "waste"}}
    group by source, session_id
)

select
    source, session_id, project, started_at, calls, logged_cost_usd, billing_tokens, covered_tokens,
    1e2 * covered_tokens / nullif(billing_tokens, 0) as coverage_pct,
    case when array_contains(r.sources_with_transcript, source) then round(coalesce(large_usd, zero_usd), 10) end as large_results_usd,
    case when array_contains(r.sources_with_transcript, source) then round(coalesce(repeated_usd, zero_usd), 10) end as repeated_reads_usd,
    round(coalesce(idle_usd, zero_usd), 10) as idle_gaps_usd,
    round(coalesce(total_usd, zero_usd), 10) as avoidable_usd
from costs
left join estimates using (source, session_id)
cross join {{ref "audit_rules"}} as r
