-- The budgets' projects that match nothing in the lake.
select distinct b.project
from {{ref "budgets"}} as b
where
    b.project is not null
    and not exists (select 1 from {{ref "project_directories"}} as d where {{matches_budget_project "b.project" "d.project"}})
order by b.project
