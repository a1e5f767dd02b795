-- The groups, most expensive first. following_usd is the cost of the rest of a group's section.
select
    *,
    sum(cost_usd) over (
        partition by section
        order by cost_usd desc nulls last, billing_tokens desc, key, detail
        rows between 1 following and unbounded following
    ) as following_usd
from {{ref "int_period_groups"}}
order by cost_usd desc nulls last, billing_tokens desc, key, detail
