/*
description = """
What does a token cost in each kind of call that the lake holds? Each call matches exactly one row. Rates are in USD per
token and include every multiplier; an unknown rate is null. Computing them once per kind leaves one join per call."""
grain = "one row per kind of call, price period, long-context step and is_peak"
key = ["kind_key", "is_undated", "valid_from", "min_prompt_tokens", "is_peak"]
inherits = ["prices", "resolve_prices"]
materialized = true
*/
with observations as (
    select model, provider, service_tier, speed, inference_region, is_refusal, refusal_category, output_tokens, occurred_at
    from {{ref "lake_usage_events"}}
    union all
    select model, null, null, null, null, null, null, null, occurred_at from {{ref "lake_client_totals"}}
    union all
    select model, null, null, null, null, null, null, null, occurred_at from {{ref "lake_logged_breaks"}}
)

select * from ({{resolve_prices "observations"}})
