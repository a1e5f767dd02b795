/*
description = "The columns of spend that are equal for all calls of a price group."
*/
model, canonical_model, provider, is_unlogged, valuation_mode, missing_reason, price_origin, price_line,
service_tier, speed, inference_region, is_long_context, long_context_threshold,
tier_multiplier, speed_multiplier, region_multiplier,
hours_multiplier, input_multiplier, output_multiplier
