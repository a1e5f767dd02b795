/*
description = """
What would the tokens that rtk saved have cost? Filter on period_kind before summing. The column names are rtk's, in
which cc_ means spend: Claude Code's, unless the filters name sources. Every saving is an estimate that values a token
once; economics_rereads adds its rereads."""
grain = "one row per (period_kind, period_start) with runs or spend"
key = ["period_kind", "period_start"]
inherits = ["expand_periods", "gain_runs"]
portable = true

[columns]
period_kind = "day, week, month, total, or overlap for the days with both runs and spend. Filter on it before summing."
first_date = "The first day with runs or spend."
last_date = "The last day with runs or spend."
days = "The number of days with runs or spend."
cc_cost = "Spend in USD: Claude Code's, unless the filters name sources."
cc_total_tokens = "The billing tokens of that spend."
cc_active_tokens = "The uncached input and output tokens of that spend."
cc_input_tokens = "The uncached input tokens of that spend."
cc_output_tokens = "The output tokens of that spend."
cc_cache_create_tokens = "The cache write tokens of that spend."
cc_cache_read_tokens = "The cache read tokens of that spend."
cc_coverage_pct = "The percentage of its tokens whose price is known."
rtk_commands = "The number of runs of rtk."
rtk_saved_tokens = "The tokens saved, as rtk counted them before 1.0."
capped_saved = "The tokens saved, excluding output that the agent would have truncated."
rtk_savings_pct = "rtk_saved_tokens as a percentage of the raw output."
classic_rtk_savings_pct = "The monthly percentage that rtk prints up to 0.45, which is about half of the correct one."
weighted_input_cpt = "USD per input token, with the other kinds weighted by their usual prices."
blended_cpt = "USD per token of any kind."
active_cpt = "All cost over uncached input and output alone, in USD per token."
savings_weighted = "rtk_saved_tokens at weighted_input_cpt, in USD. An estimate."
savings_blended = "rtk_saved_tokens at blended_cpt, in USD. An estimate."
savings_active = "rtk_saved_tokens at active_cpt, in USD. The highest estimate."
savings_weighted_capped = "capped_saved at weighted_input_cpt, in USD. This is the headline."
savings_pct_of_cost = "savings_weighted as a percentage of cc_cost."
capped_pct_of_cost = "savings_weighted_capped as a percentage of cc_cost."
*/
with selected_spend as (
    select * from {{ref "spend"}}
),

days as (
    select
        coalesce(costs.day, gains.day) as day,
        costs.cost_usd, costs.input_tokens, costs.output_tokens, costs.cache_write_tokens, costs.cache_read_tokens,
        costs.billing_tokens, costs.covered_tokens, costs.priced_tokens, costs.priced_active_tokens, costs.priced_weighted_tokens,
        gains.commands, gains.saved_tokens, gains.capped_saved,
        gains.input_tokens as raw_tokens,
        gains.output_tokens as filtered_tokens
    from ({{sum_economics_spend "selected_spend"}}) as costs
    full join {{ref "gain_by_day"}} as gains on costs.day = gains.day
),

period_days as (
    {{expand_periods "days"}}
    union all
    select days.*, 'overlap' as period_kind, cast(null as date) as period_start
    from days
    where commands is not null and billing_tokens is not null
),

periods as (
    select
        period_kind,
        period_start,
        {{format_period_label}} as label,
        min(day) as first_date,
        max(day) as last_date,
        count(*) as days,
        sum(cost_usd) as cc_cost,
        cast(sum(billing_tokens) as bigint) as cc_total_tokens,
        cast(sum(input_tokens + output_tokens) as bigint) as cc_active_tokens,
        cast(sum(input_tokens) as bigint) as cc_input_tokens,
        cast(sum(output_tokens) as bigint) as cc_output_tokens,
        cast(sum(cache_write_tokens) as bigint) as cc_cache_create_tokens,
        cast(sum(cache_read_tokens) as bigint) as cc_cache_read_tokens,
        {{compute_coverage_pct}} as cc_coverage_pct,
        cast(sum(commands) as bigint) as rtk_commands,
        cast(sum(saved_tokens) as bigint) as rtk_saved_tokens,
        cast(sum(capped_saved) as bigint) as capped_saved,
        -- Without input nothing is saved, so these are 0.
        1e2 * sum(saved_tokens) / greatest(sum(raw_tokens), 1) as rtk_savings_pct,
        case
            when period_kind = 'month' then 1e2 * sum(saved_tokens) / greatest(sum(saved_tokens + raw_tokens + filtered_tokens), 1)
        end as classic_rtk_savings_pct,
        case when count(commands) > 0 then {{compute_weighted_cpt}} end as weighted_input_cpt,
        case when count(commands) > 0 then sum(cost_usd) / nullif(sum(priced_tokens), 0) end as blended_cpt,
        case when count(commands) > 0 then sum(cost_usd) / nullif(sum(priced_active_tokens), 0) end as active_cpt
    from period_days
    group by period_kind, period_start
)

select
    *,
    rtk_saved_tokens * weighted_input_cpt as savings_weighted,
    rtk_saved_tokens * blended_cpt as savings_blended,
    rtk_saved_tokens * active_cpt as savings_active,
    capped_saved * weighted_input_cpt as savings_weighted_capped,
    1e2 * rtk_saved_tokens * weighted_input_cpt / nullif(cc_cost, 0) as savings_pct_of_cost,
    1e2 * capped_saved * weighted_input_cpt / nullif(cc_cost, 0) as capped_pct_of_cost
from periods
