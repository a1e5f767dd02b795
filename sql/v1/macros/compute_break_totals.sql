/*
description = "The totals of a group of cache_breaks rows."
*/
count(*) filter (not is_untrusted) as breaks,
count(*) filter (is_untrusted) as untrusted_breaks,
count(*) filter (not is_untrusted and cost_usd is null) as unpriced_breaks,
cast(coalesce(sum(lost_tokens) filter (not is_untrusted), 0) as bigint) as lost_tokens,
round(sum(cost_usd), 10) as cost_usd
