/*
description = "Failing rows: Claude Code calls and remainders that lie in no five-hour window, or in several."
grain = "one row per failure"
*/
select s.event_id, count(w.started_at) as window_count
from {{ref "spend"}} as s
left join {{ref "int_block_hours"}} as w
    on w.user is not distinct from s.user and w.hour = {{compute_hour "s.occurred_at"}} and {{is_within "s.occurred_at" "w.started_at" "w.ends_at"}}
where s.source = 'claude' and s.occurred_at is not null
group by s.user, s.event_id
having count(w.started_at) <> 1
