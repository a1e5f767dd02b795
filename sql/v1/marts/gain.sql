/*
description = "What did rtk save, by day, week and month, and in total? Filter on period_kind before summing."
grain = "one row per (period_kind, period_start) with runs"
key = ["period_kind", "period_start"]
inherits = ["gain_by_day", "compute_gain_metrics", "expand_periods"]
portable = true
*/
with days as (
    select * from {{ref "gain_by_day"}}
)

select
    period_kind,
    period_start,
    {{format_period_label}} as label,
    {{compute_gain_metrics}}
from ({{expand_periods "days"}}) as period_days
group by period_kind, period_start
