/*
description = "Failing rows: rows whose counts are impossible, or whose amount, mode, coverage and reason disagree."
grain = "one row per failure"
*/
select source, event_id, valuation_mode, missing_reason, cost_usd, billing_tokens, covered_tokens
from {{ref "spend"}}
where
    least(
        input_tokens, cache_read_tokens, cache_write_5m_tokens, cache_write_1h_tokens, cache_write_unknown_tokens,
        output_tokens, covered_tokens, cost_usd
    ) < 0
    or reasoning_tokens > output_tokens
    or covered_tokens > billing_tokens
    or (cost_usd is null) <> (valuation_mode = 'unpriced')
    or (covered_tokens < billing_tokens and missing_reason is null)
    or scope not in ('main', 'subagent', 'auxiliary', 'unlogged')
