/*
description = "Which model calls were logged? It holds facts only; spend adds the prices."
grain = "one row per call (event_id)"
key = ["source", "event_id"]
inherits = ["lake_usage_events", "fold_projects"]
portable = true
*/
select *
from {{fold_projects (ref "lake_usage_events")}}
where {{is_selected}}
