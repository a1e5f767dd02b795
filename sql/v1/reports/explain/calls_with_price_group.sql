/*
description = "The explained rows of spend, each with the number of its price group. Logged calls come first."
materialized = true
*/
with selected as (
    select * from {{ref "spend"}} where starts_with(event_id, {{.EventID}})
)

select
    *,
    dense_rank() over (
        order by
            is_unlogged,
            {{list_price_group_columns}},
            web_search_rate
    ) as price_group
from (select *, calls = 0 as is_unlogged from selected)
