/*
description = "The totals of a group of gain_runs. As in rtk, a percentage of no input is 0."

[columns]
savings_pct = "saved_tokens as a percentage of the raw output."
capped_pct = "capped_saved as a percentage of capped_input."
avg_time_ms = "The mean duration of a run, rounded down."
*/
{{sum_gain_columns}},
coalesce(1e2 * sum(saved_tokens) / nullif(sum(input_tokens), 0), 0) as savings_pct,
coalesce(1e2 * sum(capped_saved) / nullif(sum(capped_input), 0), 0) as capped_pct,
cast(floor(sum(total_time_ms) / sum(commands)) as bigint) as avg_time_ms
