select * replace (cast(round(tokens) as bigint) as tokens, round(cost_usd, 10) as cost_usd, round(monthly_cost_usd, 10) as monthly_cost_usd)
from {{ref "unused_context"}}
order by monthly_cost_usd desc nulls last, tokens desc, source, kind, name
