-- The waste of all selected sessions, in one row.
select
    (select rule_version from {{ref "audit_rules"}}) as rule_version,
    count(*) as session_count,
    {{compute_coverage_pct}} as coverage_pct,
    round(sum(columns('_usd$')), 10)
from {{ref "waste_by_session"}}
