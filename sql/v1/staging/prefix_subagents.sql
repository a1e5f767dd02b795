/*
description = "Which subagent types were measured? A report's filters do not apply. prefix_subagent_sizes joins them to their measurement."
grain = "one row per subagent type in a breakdown (subagent_id)"
key = ["subagent_id"]
inherits = ["lake_prefix_subagents"]
*/
select * from {{ref "lake_prefix_subagents"}}
