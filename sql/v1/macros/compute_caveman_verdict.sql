/*
description = "The savings, the cost and the verdict of a group of overhead_parts, from the columns whose names start with prefix."
parameters = ["prefix"]
*/
cast(sum({{.prefix}}overhead_tokens) as bigint) as {{.prefix}}overhead_tokens,
-- The zeros of responses with caveman off must not hide a missing price.
if(bool_or(is_active), sum({{.prefix}}overhead_usd) filter (is_active), sum({{.prefix}}overhead_usd)) as {{.prefix}}overhead_usd,
{{compute_break_even_ratio .prefix}} as {{.prefix}}break_even_ratio,
cast(sum({{.prefix}}saved_tokens) as bigint) as {{.prefix}}saved_tokens,
sum({{.prefix}}saved_usd) as {{.prefix}}saved_usd,
cast(sum({{.prefix}}net_tokens) as bigint) as {{.prefix}}net_tokens,
sum({{.prefix}}net_usd) as {{.prefix}}net_usd,
case
    when sum({{.prefix}}net_usd) >= 0 then 'pays'
    when sum({{.prefix}}net_usd) < 0 then 'turn-off'
    -- Output costs more than any input, so a gain in tokens is a gain in dollars. A loss in tokens decides nothing.
    when sum({{.prefix}}net_tokens) >= 0 then 'pays'
    when bool_or(is_active) or sum(all_output_saved_tokens) > 0 then 'unknown'
    else 'unused'
end as {{.prefix}}verdict
