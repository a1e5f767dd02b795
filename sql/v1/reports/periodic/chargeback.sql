-- The current period's spend by project and user, and the total last. Each plan's fee is spread by cost over the rows
-- of .AllUse that the plan covers. The fee of a plan without priced use has a row of its own, so that the fees add up.
with plans as (
    select p.budget, p.source, p."user", p.limit_usd as fee_usd, sum(a.cost_usd) as covered_usd
    from {{ref "budgets"}} as p
    left join {{ref .AllUse}} as a on a.part = 'this' and {{budget_covers "p" "a"}}
    where p.is_plan
    group by all
),

charges as (
    select
        r.*,
        {{find_cost_center "r.\"user\"" "r.project"}} as cost_center,
        r.cost_usd * (select sum(p.fee_usd / nullif(p.covered_usd, 0)) from plans as p where {{budget_covers "p" "r"}}) as plan_fee_usd
    from {{ref "int_period_rollup"}} as r
    where part = 'this'
),

unused_plans as (
    select "user", {{find_cost_center "\"user\"" "cast(null as varchar)"}} as cost_center, fee_usd as plan_fee_usd
    from plans
    where
        coalesce(covered_usd, 0) = 0 and (source is null or {{in_source "source"}}) and {{in_user "\"user\""}}
        and {{in_project "cast(null as varchar)"}} and {{in_model "cast(null as varchar)"}}
),

-- A row of an unused plan has no tokens.
zero_counts as (
    select coalesce(columns(* exclude (cost_usd, reasoning_tokens)), 0)
    from (select {{sum_spend_columns}} from charges where false)
),

grouped as (
    select cost_center, project, "user", grouping(project) = 1 as is_total, {{compute_spend_metrics}}, round(sum(plan_fee_usd), 10) as plan_fee_usd
    from (from charges union all by name from unused_plans cross join zero_counts)
    group by grouping sets ((cost_center, project, "user"), ())
    having count(*) > 0
)

select *, round(1e2 * cost_usd / nullif(max(cost_usd) over (), 0), 8) as share_pct
from grouped
order by is_total, cost_usd desc nulls last, project, "user"
