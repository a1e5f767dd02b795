-- The most used budget. Session budgets are omitted, because a session can have begun before the scope's period.
select * from {{ref "budget_status"}} where not is_plan and period <> 'session' order by used_pct desc nulls last, budget limit 1
