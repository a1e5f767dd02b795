/*
description = """
How much of the spend is priced, and how certain are its token counts? The true cost is at least cost_usd, and writes of
unknown lifetime can add up to unknown_ttl_margin_usd."""
grain = "one row, or none without spend"
inherits = ["coverage_groups", "compute_spend_metrics"]
portable = true

[columns]
reported_tokens = "Tokens that were read directly from a log."
derived_tokens = "Tokens that are differences of totals."
lower_bound_calls = "Calls whose log holds only an early count of the output."
lower_bound_output_tokens = "The output counted for them."
*/
select
    {{compute_spend_metrics}},
    cast(sum(case when provenance in ('reported', 'partial') then billing_tokens else 0 end) as bigint) as reported_tokens,
    cast(sum(case when provenance = 'derived' then billing_tokens else 0 end) as bigint) as derived_tokens,
    cast(sum(case when output_is_lower_bound then calls else 0 end) as bigint) as lower_bound_calls,
    cast(sum(case when output_is_lower_bound then output_tokens else 0 end) as bigint) as lower_bound_output_tokens,
    round(sum(unknown_ttl_margin_usd), 10) as unknown_ttl_margin_usd
from {{ref "coverage_groups"}}
having count(*) > 0
