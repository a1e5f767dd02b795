/*
description = "How much of the spend has each valuation_mode?"
grain = "one row per valuation_mode"
key = ["valuation_mode"]
inherits = ["coverage_groups"]
portable = true
*/
select
    valuation_mode,
    cast(sum(calls) as bigint) as calls,
    cast(sum(billing_tokens) as bigint) as billing_tokens,
    round(sum(cost_usd), 10) as cost_usd
from {{ref "coverage_groups"}}
group by valuation_mode
