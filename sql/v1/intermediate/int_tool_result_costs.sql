/*
description = "What did the result of each tool call cost, from the call that it entered until a compaction?"
grain = "one row per tool result (source, tool_call_id) that entered the prompt of a selected call"
key = ["source", "tool_call_id"]
*/
select source, tool_call_id, tokens, reread_count, entry_usd + reread_usd as cost_usd
from {{ref "int_context_parts"}}
where tool_call_id is not null and is_selected
