/*
description = "Failing rows: breaks that are listed twice, or that lost more than they dropped."
grain = "one row per failure"
*/
select source, event_id, count(*) as copies
from {{ref "cache_breaks"}}
group by source, event_id
having count(*) > 1 or bool_or(lost_tokens not between 0 and drop_tokens)
