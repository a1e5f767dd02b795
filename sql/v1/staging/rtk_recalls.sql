/*
description = "Which filtered-out output did the agent fetch later? Older versions of rtk do not log it."
grain = "one row per fetch (recall_id)"
key = ["recall_id"]
inherits = ["lake_rtk_recalls", "fold_projects"]
*/
select *
from {{fold_projects (ref "lake_rtk_recalls")}}
where {{in_period "occurred_at"}} and {{in_project "project"}}
