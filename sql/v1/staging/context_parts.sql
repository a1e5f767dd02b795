/*
description = """
What did clients add to prompts besides messages and tool results? It holds sizes and names, never text. A client can \
log its system prompt and tools several times in one thread, so use context_costs for sums."""
grain = "one row per part (part_id)"
key = ["source", "part_id"]
inherits = ["lake_context_parts", "fold_projects"]
*/
select *
from {{fold_projects (ref "lake_context_parts")}}
where {{in_period "occurred_at"}} and {{in_source "source"}} and {{in_project "project"}} and {{in_session "session_id"}}
