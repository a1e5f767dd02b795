select * from {{ref "coverage_modes"}} order by cost_usd desc nulls last, valuation_mode
