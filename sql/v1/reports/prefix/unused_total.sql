select count(*) as item_count, round(sum(cost_usd), 10) as cost_usd, round(sum(monthly_cost_usd), 10) as monthly_cost_usd
from {{ref "unused_context"}}
