/*
description = "The totals of a group of subagent_first_calls."
*/
count(*) as launches,
count(*) - count(prompt_usd) as unpriced_launches,
cast(sum(prompt_tokens) as bigint) as prompt_tokens,
cast(round(median(prompt_tokens)) as bigint) as median_prompt_tokens,
min(prompt_tokens) as min_prompt_tokens,
max(prompt_tokens) as max_prompt_tokens,
1e2 * sum(cache_read_tokens) / nullif(sum(prompt_tokens), 0) as cache_hit_pct,
round(avg(prompt_usd), 10) as mean_prompt_usd,
round(sum(prompt_usd), 10) as prompt_usd,
round(sum(cost_usd), 10) as cost_usd
