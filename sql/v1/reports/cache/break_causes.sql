select * from {{ref "cache_break_causes"}} order by cost_usd desc nulls last, breaks desc, cause
