/*
description = "Under which ids did clients keep the totals of their sessions?"
grain = "one row per process (run_id)"
key = ["run_id"]
inherits = ["lake_session_runs", "fold_projects"]
*/
select *
from {{fold_projects (ref "lake_session_runs")}}
where {{in_period "occurred_at"}} and {{in_source "source"}} and {{in_project "project"}}
