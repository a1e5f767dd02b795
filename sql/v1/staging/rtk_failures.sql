/*
description = "Which command lines could rtk not parse? Before rtk 1.4 they have no project, so a project filter excludes them."
grain = "one row per failure (failure_id)"
key = ["failure_id"]
inherits = ["lake_rtk_failures"]
*/
select *
from {{ref "lake_rtk_failures"}}
where {{in_period "occurred_at"}} and {{in_project "project"}}
