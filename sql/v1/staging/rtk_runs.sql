/*
description = "Which commands did rtk run? A run names no agent or model, so those filters do not apply."
grain = "one row per run (run_id)"
key = ["run_id"]
inherits = ["lake_rtk_runs", "fold_projects"]
*/
select *
from {{fold_projects (ref "lake_rtk_runs")}}
where {{in_period "occurred_at"}} and {{in_project "project"}}
