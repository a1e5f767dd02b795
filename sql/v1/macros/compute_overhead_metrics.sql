/*
description = "The totals of a group of overhead_parts."

[columns]
unattributed_tokens = "Output for which caveman's mode is unknown."
active_responses = "The number of responses with caveman on."
observed_responses = "The number of responses whose saving applies the observed reduction."
break_even_ratio = "The fraction by which prose must shrink to pay for the rules. It assumes no ratio."
verdict = "pays, turn-off, unknown or unused."
all_output_break_even_ratio = "The fraction by which all output must shrink to pay for rules of the assumed size."
all_output_verdict = "The verdict that follows from the columns all_output_*."
*/
cast(sum(responses) as bigint) as responses,
cast(sum(output_tokens) as bigint) as output_tokens,
cast(sum(cache_read_tokens) as bigint) as cache_read_tokens,
cast(coalesce(sum(output_tokens) filter (mode is null), 0) as bigint) as unattributed_tokens,
cast(sum(case when is_active then responses else 0 end) as bigint) as active_responses,
cast(coalesce(sum(unpriced_responses), 0) as bigint) as unpriced_responses,
{{compute_caveman_verdict ""}},
cast(sum(prose_tokens) as bigint) as prose_tokens,
cast(coalesce(sum(logged_rule_responses), 0) as bigint) as logged_rule_responses,
cast(coalesce(sum(responses) filter (is_observed), 0) as bigint) as observed_responses,
sum(assumed_net_usd) as assumed_net_usd,
{{compute_caveman_verdict "all_output_"}}
