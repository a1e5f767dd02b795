/*
description = "What running totals did the clients report? They are cumulative: never sum them."
grain = "one row per model in a snapshot (total_id)"
key = ["total_id"]
inherits = ["lake_client_totals", "fold_projects"]
*/
select *
from {{fold_projects (ref "lake_client_totals")}}
where {{is_selected}}
