/*
description = "The columns of spend that add up. They keep their names, so a rollup can be rolled up again."
*/
cast(sum(calls) as bigint) as calls,
cast(sum(input_tokens) as bigint) as input_tokens,
cast(sum(cache_read_tokens) as bigint) as cache_read_tokens,
cast(sum(cache_write_5m_tokens) as bigint) as cache_write_5m_tokens,
cast(sum(cache_write_1h_tokens) as bigint) as cache_write_1h_tokens,
cast(sum(cache_write_unknown_tokens) as bigint) as cache_write_unknown_tokens,
cast(sum(cache_write_tokens) as bigint) as cache_write_tokens,
cast(sum(output_tokens) as bigint) as output_tokens,
cast(sum(reasoning_tokens) as bigint) as reasoning_tokens,
cast(sum(billing_tokens) as bigint) as billing_tokens,
cast(sum(covered_tokens) as bigint) as covered_tokens,
cast(sum(web_search_requests) as bigint) as web_search_requests,
round(sum(cost_usd), 10) as cost_usd
