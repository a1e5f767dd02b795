/*
description = "The totals of a group of spend rows, or of a rollup that keeps scope and valuation_mode."

[columns]
input_output_tokens = "Uncached input and output."
conversation_tokens = "The billing tokens of main threads."
unlogged_usd = "The part of cost_usd that only the clients' totals show."
reported_usd = "The part of cost_usd taken from the clients' own amounts."
estimated_list_price_usd = "The part of cost_usd at the logged provider's own price."
api_equivalent_usd = "The part of cost_usd at the maker's price, for want of the provider's."
weakest_mode = "The least certain valuation_mode among the amounts."
coverage_pct = "The share of billing tokens whose price is known."
unpriced_tokens = "The billing tokens of the rows that have no cost."
high_unpriced_pct = "Their share of the billing tokens if it exceeds 5%, and otherwise null."
cache_hit_pct = "The share of all input that was read from cache."
*/
{{sum_spend_columns}},
cast(sum(input_tokens) + sum(output_tokens) as bigint) as input_output_tokens,
cast(sum(case when scope = 'main' then billing_tokens else 0 end) as bigint) as conversation_tokens,
round(sum(case when scope = 'unlogged' then cost_usd end), 10) as unlogged_usd,
round(sum(case when valuation_mode = 'reported' then cost_usd end), 10) as reported_usd,
round(sum(case when valuation_mode = 'estimated-list-price' then cost_usd end), 10) as estimated_list_price_usd,
round(sum(case when valuation_mode = 'api-equivalent' then cost_usd end), 10) as api_equivalent_usd,
-- The modes of amounts above zero are in alphabetical order from the weakest.
coalesce(min(nullif(valuation_mode, 'free')), min(valuation_mode)) as weakest_mode,
coalesce(
    {{compute_coverage_pct}}, case when sum(cost_usd) is null then 0 else 100 end
) as coverage_pct,
1e2 * sum(cache_read_tokens) / nullif(sum(billing_tokens) - sum(output_tokens), 0) as cache_hit_pct,
cast(sum(case when valuation_mode = 'unpriced' then billing_tokens else 0 end) as bigint) as unpriced_tokens,
{{compute_high_unpriced_pct "sum(case when valuation_mode = 'unpriced' then billing_tokens end)" "sum(billing_tokens)"}} as high_unpriced_pct
