select * from {{ref "budget_status"}} order by budget, period_start, used_pct desc nulls last, project, session_id
