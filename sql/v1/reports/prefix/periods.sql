with days as (select * from {{ref "subagent_first_calls"}})

select period_kind, period_start, {{format_period_label}} as label, {{compute_first_call_metrics}}
from ({{expand_periods "days"}})
where period_kind in ({{.PeriodKinds}}, 'total')
group by period_kind, period_start
order by period_kind = 'total', period_kind, period_start
