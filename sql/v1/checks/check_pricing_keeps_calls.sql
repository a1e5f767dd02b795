/*
description = "Failing rows: calls that joining the prices drops or multiplies."
grain = "one row per failure"
*/
select e.source, e.event_id, count(p.event_id) as priced_rows
from {{ref "lake_usage_events"}} as e
left join {{ref "priced_calls"}} as p on p.source = e.source and p.event_id = e.event_id
group by e.source, e.event_id
having count(p.event_id) <> 1
