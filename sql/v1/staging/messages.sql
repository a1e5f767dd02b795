/*
description = """
What happened in sessions besides calls: prompts, interruptions, compactions? It holds lengths and flags, never text."""
grain = "one row per message (message_id)"
key = ["source", "message_id"]
inherits = ["lake_messages", "fold_projects"]
*/
select *
from {{fold_projects (ref "lake_messages")}}
where {{in_period "occurred_at"}} and {{in_source "source"}} and {{in_project "project"}} and {{in_session "session_id"}}
