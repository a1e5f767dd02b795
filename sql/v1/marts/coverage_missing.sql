/*
description = "Which tokens lack a price, and why? A model that only the client has priced has the reason client-price-only."
grain = "one row per reason, model, provider and modifier, and per price row where one was found"
inherits = ["coverage_groups"]
portable = true

[columns]
missing_reason = "Why the tokens have no price, or client-price-only."
model = "The model_key; null if the log names no model."
uncovered_tokens = "The billing tokens whose price is not known."
*/
select
    coalesce(missing_reason, 'client-price-only') as missing_reason,
    nullif(model_key, '') as model,
    provider,
    modifier,
    price_origin,
    price_line,
    min(first_at) as first_at,
    cast(sum(calls) as bigint) as calls,
    cast(sum(billing_tokens - covered_tokens) as bigint) as uncovered_tokens
from {{ref "coverage_groups"}}
where missing_reason is not null or (valuation_mode = 'reported' and canonical_model is null and model_key <> '')
group by missing_reason, model_key, provider, modifier, price_origin, price_line
