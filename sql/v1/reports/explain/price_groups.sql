-- The cost of the explained calls. One row per price group.
select
    price_group,
    {{list_price_group_columns}},
    cast(sum(calls) as bigint) as calls,
    round(sum(list_cost_usd), 10) as list_cost_usd,
    round(sum(reported_cost_usd), 10) as reported_cost_usd,
    round(sum(cost_usd), 10) as cost_usd
from {{ref "explain/calls_with_price_group" .}}
group by all
order by price_group
