/*
description = """
How much shorter were the user's own responses with caveman on than with it off? This is observational, because users
choose when to turn it on. The 95% interval treats a session as one observation (the delta method on the logarithm of the
ratio of means, with Student's t). An estimate needs 5 sessions and 30 main-thread responses on each side."""
grain = "one row per model that has a response with caveman on"
key = ["model_name"]
materialized = true

[columns]
model_name = "The model."
measure = "prose; or all_output if too few responses have a known prose size, as in rows of format 1."
on_sessions = "The number of sessions with caveman on."
off_sessions = "The number of sessions with caveman off."
on_responses = "The number of responses with caveman on."
off_responses = "The number of responses with caveman off."
on_mean_tokens = "The mean tokens of the measure per response with caveman on."
off_mean_tokens = "The same mean with caveman off."
reduction = "1 - on_mean_tokens / off_mean_tokens; null with too little data."
reduction_low = "The lower end of its 95% interval."
reduction_high = "The upper end of its 95% interval."
break_even_ratio = "The reduction of the measure that pays for the rules."
finding = "above break-even or below break-even if the whole interval is; otherwise inconclusive, or too little data."
decides_verdict = "True if reduction replaces the assumed ratio. A reduction of all output must also be conclusive."
all_output_reduction = "The reduction of all output, including reasoning and tool calls."
all_output_reduction_low = "The lower end of its 95% interval."
all_output_reduction_high = "The upper end of its 95% interval."
all_output_break_even_ratio = "The reduction of all output that pays for rules of the assumed size."
*/
with measured as (
    select
        model_name, session_id, complete_responses,
        mode <> 'none' as is_active,
        unnest([
            { measure: 'prose', tokens: complete_prose_tokens, reducible_usd: prose_usd, overhead_usd: rule_usd },
            { measure: 'all_output', tokens: complete_output_tokens, reducible_usd: output_usd, overhead_usd: assumed_rule_usd }
        ], recursive := true)
    from {{ref "int_caveman_groups"}}
    where scope = 'main' and {{is_persistent_caveman_mode}}
),

sessions as (
    select
        model_name, measure, session_id,
        coalesce(sum(complete_responses) filter (is_active), 0) as on_count,
        coalesce(sum(complete_responses) filter (not is_active), 0) as off_count,
        coalesce(sum(tokens) filter (is_active), 0) as on_tokens,
        coalesce(sum(tokens) filter (not is_active), 0) as off_tokens,
        sum(overhead_usd) filter (is_active) as overhead_usd,
        sum(reducible_usd) filter (is_active) as reducible_usd
    from measured
    where tokens is not null
    group by model_name, measure, session_id
),

-- A session's influence on the logarithm of the ratio of the two means.
influences as (
    select
        *,
        on_tokens / nullif(sum(on_tokens) over study, 0) - on_count / nullif(sum(on_count) over study, 0)
        - off_tokens / nullif(sum(off_tokens) over study, 0) + off_count / nullif(sum(off_count) over study, 0) as influence
    from sessions
    window study as (partition by model_name, measure)
),

samples as (
    select
        model_name, measure,
        count(*) filter (on_count > 0) as on_sessions,
        count(*) filter (off_count > 0) as off_sessions,
        cast(sum(on_count) as bigint) as on_responses,
        cast(sum(off_count) as bigint) as off_responses,
        sum(on_tokens) / nullif(sum(on_count), 0) as on_mean_tokens,
        sum(off_tokens) / nullif(sum(off_count), 0) as off_mean_tokens,
        sum(influence * influence) as variance,
        {{compute_break_even_ratio ""}} as break_even_ratio
    from influences
    group by model_name, measure
    having sum(on_count) > 0
),

estimates as (
    select
        *,
        nullif(least(on_sessions, off_sessions) - 1, 0) as degrees_of_freedom,
        case
            when degrees_of_freedom >= 4 and least(on_responses, off_responses) >= 30 then on_mean_tokens / nullif(off_mean_tokens, 0)
        end as length_ratio,
        -- This series is within 0.3% of the t quantile from four degrees of freedom.
        1.96 + 2.372 / degrees_of_freedom + 2.823 / degrees_of_freedom ^ 2 + 2.556 / degrees_of_freedom ^ 3 as t_quantile,
        exp(t_quantile * sqrt(variance * (degrees_of_freedom + 1) / degrees_of_freedom)) as error_factor,
        1 - length_ratio as reduction,
        1 - length_ratio * error_factor as reduction_low,
        1 - length_ratio / error_factor as reduction_high,
        case
            when reduction_low > break_even_ratio then 'above break-even'
            when reduction_high < break_even_ratio then 'below break-even'
            when reduction is not null then 'inconclusive'
            else 'too little data'
        end as finding
    from samples
)

select
    model_name, measure, on_sessions, off_sessions, on_responses, off_responses,
    case when reduction is not null then on_mean_tokens end as on_mean_tokens,
    case when reduction is not null then off_mean_tokens end as off_mean_tokens,
    reduction, reduction_low, reduction_high, break_even_ratio, finding,
    coalesce(reduction < 1 and (measure = 'prose' or finding <> 'inconclusive'), false) as decides_verdict,
    first(reduction) over by_measure as all_output_reduction,
    first(reduction_low) over by_measure as all_output_reduction_low,
    first(reduction_high) over by_measure as all_output_reduction_high,
    first(break_even_ratio) over by_measure as all_output_break_even_ratio
from estimates
window by_measure as (partition by model_name order by measure)
qualify row_number() over (partition by model_name order by reduction is null, measure desc) = 1
