/*
description = """
A hash of everything about the call whose alias is call that determines its rates, apart from its time and size.
Grouping and joining by one number is twice as fast as by the texts."""
parameters = ["call"]
*/
hash_kind(
    {{.call}}.model, {{.call}}.provider, {{.call}}.service_tier, {{.call}}.speed, {{.call}}.inference_region,
    {{is_unbilled_refusal .call}}
)
