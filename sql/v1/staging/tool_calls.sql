/*
description = "Which tools did the agents call? A result whose call was never observed is excluded."
grain = "one row per call (tool_call_id)"
key = ["source", "tool_call_id"]
inherits = ["lake_tool_calls", "fold_projects"]
*/
select *
from {{fold_projects (ref "lake_tool_calls")}}
where tool_name is not null and {{in_period "occurred_at"}} and {{in_source "source"}} and {{in_project "project"}} and {{in_session "session_id"}}
