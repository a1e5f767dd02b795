-- The first day of any budget's period, or of any session that a session budget checks.
with extents as (
    select min(occurred_at) as started_at, max(occurred_at) as ended_at
    from (
        select session_id, occurred_at from {{ref "lake_usage_events"}}
        union all
        select session_id, occurred_at from {{ref "lake_client_totals"}}
    )
    group by session_id
)

select least(min(p.period_start), cast(min(e.started_at) as date)) as day
from {{ref "int_budget_periods"}} as p
left join extents as e on p.period = 'session' and e.ended_at >= cast(p.period_start as timestamptz)
