with days as (select * from {{ref "overhead_parts"}} {{with .SessionID}}where session_id = {{.}}{{end}})

select period_kind, period_start, {{format_period_label}} as label, {{compute_overhead_metrics}}
from ({{expand_periods "days"}})
where period_kind in ({{.PeriodKinds}})
group by period_kind, period_start
order by period_kind, period_start
