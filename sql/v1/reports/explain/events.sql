-- At most two of the calls and client totals whose key begins with .Prefix.
select source, session_id, event_id, true as is_logged_call from {{ref "usage_events"}} where starts_with(event_id, {{.Prefix}})
union all
select t.source, coalesce(r.session_id, t.session_id), t.total_id, false
from {{ref "client_totals"}} as t
left join {{ref "lake_session_runs"}} as r on r.source = t.source and r.logged_session_id = t.session_id
where starts_with(t.total_id, {{.Prefix}})
limit 2
