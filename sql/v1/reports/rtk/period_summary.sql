-- rtk's figures for a periodic report, valued as in the view economics, but from the report's rollup.
-- Recalled output is rtk's cost. It is unknown unless a run comes from a version of rtk that logs recalls.
with current_spend as (
    select * from {{ref .Rollup}} where part = 'this'
),

totals as (
    select
        commands, capped_saved,
        (select {{compute_weighted_cpt}} from ({{sum_economics_spend "current_spend"}})) as cpt,
        coalesce(
            (select cast(sum(output_tokens) as bigint) from {{ref "rtk_recalls"}}),
            (select 0 from {{ref "rtk_runs"}} having count(invocation_id) > 0)
        ) as recalled_tokens
    from {{ref "gain"}}
    where period_kind = 'total'
)

select
    commands, recalled_tokens,
    capped_saved as saved_tokens,
    capped_saved * cpt as saved_usd,
    recalled_tokens * cpt as cost_usd,
    (capped_saved - recalled_tokens) * cpt as net_usd,
    (select savings_with_rereads from {{ref "economics_rereads"}} where period_kind = 'total') as savings_with_rereads
from totals
