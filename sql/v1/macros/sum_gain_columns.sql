/*
description = "The sums of the additive columns of gain_runs. They keep their names, so the result can be aggregated again."
*/
cast(sum(commands) as bigint) as commands,
cast(sum(input_tokens) as bigint) as input_tokens,
cast(sum(output_tokens) as bigint) as output_tokens,
cast(sum(saved_tokens) as bigint) as saved_tokens,
cast(sum(total_time_ms) as bigint) as total_time_ms,
cast(sum(net_saved) as bigint) as net_saved,
cast(sum(capped_input) as bigint) as capped_input,
cast(sum(capped_saved) as bigint) as capped_saved,
cast(sum(oversized) as bigint) as oversized,
cast(sum(grew) as bigint) as grew,
cast(sum(zero_token) as bigint) as zero_token
