select min(period_start) as day from {{ref "int_budget_periods"}}
