-- Splits the change in cost into effects that add up to it. The list-priced calls of a period cost
--     calls * (prompt_size * input_rate * cache_factor + output_size * output_rate).
-- The factors are changed from their earlier to their later values one at a time, in the order of the effects.
with factors as (
    select
        part,
        sum(calls) as calls,
        sum(billing_tokens - output_tokens) as prompt_tokens,
        sum(input_usd + cache_read_usd + cache_write_usd) as prompt_usd,
        prompt_usd + sum(cache_saved_usd) as uncached_usd,
        prompt_tokens / sum(calls) as prompt_size,
        sum(output_tokens) / sum(calls) as output_size,
        coalesce(uncached_usd / nullif(prompt_tokens, 0), 0) as input_rate,
        coalesce(sum(output_usd) / nullif(sum(output_tokens), 0), 0) as output_rate,
        coalesce(prompt_usd / nullif(uncached_usd, 0), 1) as cache_factor,
        prompt_usd + sum(output_usd) as cost_usd
    from {{ref "int_period_rollup"}}
    where is_logged and valuation_mode not in ('reported', 'unpriced')
    group by part
),

effects as (
    select
        total.change_usd,
        -- If one period has no such calls, the whole change is one of volume.
        coalesce((a.calls - b.calls) * b.cost_usd / b.calls, a.cost_usd, -b.cost_usd, 0) as volume_usd,
        coalesce(a.calls * (a.prompt_size - b.prompt_size) * b.input_rate * b.cache_factor, 0) as context_size_usd,
        coalesce(a.calls * (a.output_size - b.output_size) * b.output_rate, 0) as output_size_usd,
        coalesce(
            a.calls * (a.prompt_size * (a.input_rate - b.input_rate) * b.cache_factor + a.output_size * (a.output_rate - b.output_rate)), 0
        ) as model_mix_usd,
        coalesce(a.calls * a.prompt_size * a.input_rate * (a.cache_factor - b.cache_factor), 0) as cache_usd
    from (
        select coalesce(sum(case part when 'this' then cost_usd when 'previous' then -cost_usd end), 0) as change_usd
        from {{ref "int_period_rollup"}}
    ) as total
    left join factors as b on b.part = 'previous'
    left join factors as a on a.part = 'this'
)

select round(columns(*), 10) + 0
from (select *, change_usd - volume_usd - context_size_usd - output_size_usd - model_mix_usd - cache_usd as other_usd from effects)
