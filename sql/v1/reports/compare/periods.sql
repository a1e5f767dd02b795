-- The totals and the per-call figures of the previous and of the current period. A period without spend has no row.
select
    part = 'this' as is_after,
    {{compute_spend_metrics}},
    count(distinct session_id) as sessions,
    round(sum(cost_usd) / case when is_after then {{.AfterDays}} else {{.BeforeDays}} end, 10) as usd_per_day,
    round(sum(cost_usd) / nullif(sum(calls), 0), 10) as usd_per_call,
    sum(billing_tokens - output_tokens) filter (scope <> 'unlogged') / nullif(sum(calls), 0) as prompt_tokens_per_call,
    sum(output_tokens) filter (scope <> 'unlogged') / nullif(sum(calls), 0) as output_tokens_per_call
from {{ref "int_period_rollup"}}
where part is not null
group by is_after
