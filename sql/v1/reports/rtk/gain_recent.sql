-- The summary of rtk 1.x, under its JSON keys.
select
    commands as total_commands, input_tokens as total_input, output_tokens as total_output, saved_tokens as total_saved,
    savings_pct as avg_savings_pct, total_time_ms, avg_time_ms, oversized_excluded
from {{ref "gain_recent"}}
where period_kind = 'total'
