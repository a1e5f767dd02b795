-- Spend by the dimensions .By: periods in order of time, other groups most expensive first, and the total last.
select
    [{{range .By}}{{if .IsPeriod}}{{format_period (identifier .Column) (literal .Name)}}{{else}}{{identifier .Column}}{{end}}, {{end}}] as labels,
    grouping({{identifier (index .By 0).Column}}) = 1 as is_total,
    {{compute_spend_metrics}}
from (select *, coalesce(agent_type, scope) as agent from {{ref "spend"}})
group by grouping sets (({{range .By}}{{identifier .Column}}, {{end}}), ())
having count(*) > 0
order by is_total, {{range .By}}{{if .IsPeriod}}{{identifier .Column}}, {{end}}{{end}}cost_usd desc nulls last, labels
