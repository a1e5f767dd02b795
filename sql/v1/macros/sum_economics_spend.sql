/*
description = """
Sums the relation spend, which has the columns of spend, by day. It keeps Claude Code's rows unless the report names
sources. A price per token divides by priced tokens only: unpriced tokens would lower it."""
parameters = ["spend"]
*/
select
    day,
    sum(cost_usd) as cost_usd,
    sum(input_tokens) as input_tokens,
    sum(output_tokens) as output_tokens,
    sum(cache_write_tokens) as cache_write_tokens,
    sum(cache_read_tokens) as cache_read_tokens,
    sum(billing_tokens) as billing_tokens,
    sum(covered_tokens) as covered_tokens,
    sum(case when cost_usd is not null then billing_tokens end) as priced_tokens,
    sum(case when cost_usd is not null then input_tokens + output_tokens end) as priced_active_tokens,
    -- rtk's weights, in hundredths of an input token.
    sum(case
        when cost_usd is not null
            then 100 * input_tokens + 500 * output_tokens + 125 * cache_write_tokens + 10 * cache_read_tokens
    end) / 1e2 as priced_weighted_tokens
from {{.spend}}
{{if not scope.Sources}}where source = 'claude'{{end}}
group by day
