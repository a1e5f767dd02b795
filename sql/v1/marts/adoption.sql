/*
description = "How many shell calls went through rtk, by day, week and month, and in total? Filter on period_kind before summing."
grain = "one row per (period_kind, period_start) with shell calls"
key = ["period_kind", "period_start"]
inherits = ["compute_adoption_metrics", "expand_periods"]
*/
with days as (
    select
        day, scope, status,
        sum(calls) as calls,
        sum(disabled_calls) as disabled_calls,
        sum(segments) as segments,
        sum(covered_segments) as covered_segments,
        sum(result_bytes) as result_bytes
    from {{ref "int_adoption_rollup"}}
    group by day, scope, status
)

select
    period_kind,
    period_start,
    {{format_period_label}} as label,
    {{compute_adoption_metrics}}
from ({{expand_periods "days"}})
group by period_kind, period_start
