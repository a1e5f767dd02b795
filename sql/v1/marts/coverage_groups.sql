/*
description = "What was spent, summed as far as the other coverage views allow? It lets them read spend once."
grain = "one row per combination of the columns before first_at"
inherits = ["spend"]
materialized = true
portable = true

[columns]
modifier = "The service tier, speed or region that has no price; otherwise null."
has_both_costs = "True if list_cost_usd and reported_cost_usd are for the same tokens."
first_at = "The time of the group's first row."
*/
select
    source, provider, model_key, canonical_model, scope, provenance, valuation_mode, missing_reason,
    output_is_lower_bound, price_origin, price_line,
    case missing_reason
        when 'service-tier-price-not-modeled' then service_tier
        when 'speed-price-not-modeled' then speed
        when 'regional-price-not-modeled' then inference_region
    end as modifier,
    -- A remainder's reported cost is a difference of totals, not the price of its tokens.
    -- If a rate is missing, the list cost covers only some of the tokens.
    coalesce(calls = 1 and reported_cost_usd > 0 and list_cost_usd is not null, false)
    and coalesce(missing_reason not like '%-price-missing', true) as has_both_costs,
    min(occurred_at) as first_at,
    {{sum_spend_columns}},
    sum(list_cost_usd) as list_cost_usd,
    sum(reported_cost_usd) as reported_cost_usd,
    sum(unknown_ttl_margin_usd) as unknown_ttl_margin_usd
from {{ref "spend"}}
group by all
