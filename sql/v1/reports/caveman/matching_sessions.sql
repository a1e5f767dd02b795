-- The sessions whose id begins with .Prefix, an exact match first and then the newest.
select session_id
from {{ref "overhead_parts"}}
where starts_with(session_id, {{.Prefix}})
group by session_id
order by session_id = {{.Prefix}} desc, max(started_at) desc, session_id
