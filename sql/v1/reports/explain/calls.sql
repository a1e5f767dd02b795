select
    event_id, occurred_at, scope, agent_type, model, provenance, input_tokens, cache_read_tokens,
    cache_write_5m_tokens, cache_write_1h_tokens, cache_write_unknown_tokens, output_tokens, reasoning_tokens,
    output_is_lower_bound, billing_tokens, web_search_requests, price_group, valuation_mode,
    round(cost_usd, 10) as cost_usd, host, file, line
from {{ref "explain/calls_with_price_group" .}}
order by occurred_at, line, event_id
