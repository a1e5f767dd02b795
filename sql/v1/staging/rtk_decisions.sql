/*
description = "What did rtk's hook decide? A call can have several."
grain = "one row per decision (decision_id)"
key = ["decision_id"]
inherits = ["lake_rtk_decisions", "fold_projects"]
*/
select *
from {{fold_projects (ref "lake_rtk_decisions")}}
where {{in_period "occurred_at"}} and {{in_project "project"}}
