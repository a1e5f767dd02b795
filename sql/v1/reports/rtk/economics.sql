select e.*, r.mean_reread_count, r.cpt_with_rereads, r.savings_with_rereads
from {{ref "economics"}} as e
left join {{ref "economics_rereads"}} as r on r.period_kind = e.period_kind and r.period_start is not distinct from e.period_start
order by e.period_start
