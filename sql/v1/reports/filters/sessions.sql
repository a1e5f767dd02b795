-- The sessions whose id begins with .Prefix, an exact match first and then the newest.
-- Sessions dated after .Horizon come last, so that a wrong clock does not make one the latest for years.
select source, session_id
from (
    select source, session_id, occurred_at from {{ref "usage_events"}}
    union all
    select t.source, coalesce(r.session_id, t.session_id), t.occurred_at
    from {{ref "client_totals"}} as t
    left join {{ref "lake_session_runs"}} as r on r.source = t.source and r.logged_session_id = t.session_id
)
where starts_with(session_id, {{.Prefix}})
group by source, session_id
order by session_id = {{.Prefix}} desc, max(occurred_at) > {{.Horizon}} nulls last, max(occurred_at) desc, session_id, source
limit {{.Limit}}
