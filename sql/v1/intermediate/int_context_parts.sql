/*
description = """
What did each part of a prompt cost? entry_usd + reread_usd is its share of the selected calls' prompt cost, so no dollar
is in two rows. A tool result that the prompt did not grow by has no row."""
grain = "one row per logged text, kind of retained output, or remainder"
inherits = ["int_context_entries", "int_context_calls"]

[columns]
event_id = "The call at which the part entered the prompt."
tokens = "The part's size when it entered."
entry_usd = "What that call paid for it; 0 if the filters exclude the call, and null if it has no price."
reread_count = "The later calls that contained it: until a compaction, or for the prefix until the end of the thread."
reread_usd = "What those calls paid for it."
*/
with prefix_rereads as (
    select thread, count(*) as reread_count, sum(prefix_scale * old_token_usd) as reread_token_usd
    from {{ref "int_context_calls"}}
    where is_selected and call_index > 1
    group by thread
)

select
    source, session_id, scope, agent_id, agent_type, project, event_id, occurred_at, is_selected, segment,
    e.thread, call_index, component, name, kind, mcp_server, tool_call_id, tool_name, size_bytes, image_count, tokens, is_prefix,
    if(is_selected, tokens * new_token_usd, 0) as entry_usd,
    if(is_prefix, coalesce(p.reread_count, 0), e.reread_count) as reread_count,
    tokens * if(is_prefix, coalesce(p.reread_token_usd, 0), e.reread_token_usd) as reread_usd
from {{ref "int_context_entries"}} as e
left join prefix_rereads as p on p.thread = e.thread
