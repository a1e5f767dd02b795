/*
description = """
What does rtk gain report from version 1.0 on? Use it to reconcile with rtk. Runs with more than 7,500 tokens of raw
output are excluded, whatever output_cap_tokens is. Because losses are treated differently, the periods need not add up
to the total."""
grain = "one row per (period_kind, period_start) with runs"
key = ["period_kind", "period_start"]
inherits = ["gain_runs", "compute_gain_metrics", "expand_periods"]
portable = true

[columns]
saved_tokens = "The logged savings. The total counts each run's loss as 0; a period subtracts losses, and is at least 0."
total_time_ms = "The duration of the runs that rtk filtered."
avg_time_ms = "The mean duration of those runs, rounded down."
oversized_excluded = "The number of excluded runs."
*/
with runs as (
    select
        *,
        cast(input_tokens <= 7500 as int) as weight,
        cast(handling in ('filtered', 'posthook') as int) as timed_count,
        coalesce(logged_saved_tokens, net_saved) as signed_saved_tokens
    from {{ref "gain_runs"}}
),

days as (
    select
        day,
        sum(weight) as commands,
        sum(weight * input_tokens) as input_tokens,
        sum(weight * output_tokens) as output_tokens,
        sum(weight * signed_saved_tokens) as signed_saved_tokens,
        sum(weight * greatest(signed_saved_tokens, 0)) as positive_saved_tokens,
        sum(weight * timed_count * total_time_ms) as total_time_ms,
        sum(weight * timed_count) as timed_count,
        sum(1 - weight) as excluded_count
    from runs
    group by day
),

periods as (
    select
        period_kind,
        period_start,
        cast(sum(commands) as bigint) as commands,
        cast(sum(input_tokens) as bigint) as input_tokens,
        cast(sum(output_tokens) as bigint) as output_tokens,
        cast(case when period_kind = 'total' then sum(positive_saved_tokens) else greatest(sum(signed_saved_tokens), 0) end as bigint)
            as saved_tokens,
        cast(sum(total_time_ms) as bigint) as total_time_ms,
        cast(coalesce(floor(sum(total_time_ms) / nullif(sum(timed_count), 0)), 0) as bigint) as avg_time_ms,
        cast(sum(excluded_count) as bigint) as oversized_excluded
    from ({{expand_periods "days"}}) as period_days
    group by period_kind, period_start
)

select
    period_kind, period_start, commands, input_tokens, output_tokens, saved_tokens,
    coalesce(1e2 * saved_tokens / nullif(input_tokens, 0), 0) as savings_pct,
    total_time_ms, avg_time_ms, oversized_excluded
from periods
