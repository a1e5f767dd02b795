/*
description = """
What are rtk's savings worth if a saved token would have stayed in the context until a compaction? A run names no
session, so each saved token is valued like the average token of shell output in the same period: Claude Code's, unless
the filters name sources. The rows match those of economics. Every amount is an estimate."""
grain = "one row per (period_kind, period_start) with runs"
key = ["period_kind", "period_start"]
inherits = ["economics"]

[columns]
mean_reread_count = "The number of later calls that contained the average token of shell output."
cpt_with_rereads = "The cost in USD of such a token, its rereads included; null without priced shell output."
savings_with_rereads = "capped_saved at cpt_with_rereads, in USD."
*/
with shell_output as (
    select
        local_day(occurred_at) as day,
        sum(tokens) as tokens,
        sum(tokens * reread_count) as reread_tokens,
        sum(cost_usd) as cost_usd
    from {{ref "tool_calls"}}
    inner join {{ref "int_tool_result_costs"}} using (source, tool_call_id)
    where tool_class = 'shell' and cost_usd is not null {{if not scope.Sources}}and source = 'claude'{{end}}
    group by day
),

days as (
    select day, capped_saved, tokens, reread_tokens, cost_usd
    from {{ref "gain_by_day"}}
    full join shell_output using (day)
),

period_days as (
    {{expand_periods "days"}}
    union all
    select *, 'overlap', null from days
    where capped_saved is not null and tokens is not null
)

select
    period_kind,
    period_start,
    sum(reread_tokens) / sum(tokens) as mean_reread_count,
    sum(cost_usd) / sum(tokens) as cpt_with_rereads,
    sum(capped_saved) * cpt_with_rereads as savings_with_rereads
from period_days
group by period_kind, period_start
having count(capped_saved) > 0
