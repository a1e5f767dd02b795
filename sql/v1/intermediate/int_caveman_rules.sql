/*
description = """
How many tokens of caveman's rules and reminders did each prompt contain, according to the logged hook context? Their
cost is what the context attribution assigns to them."""
grain = "one row per call (event_id) of Claude Code whose prompt has the logged rules"
key = ["event_id"]
*/
with entries as (
    select
        thread, call_index,
        sum(tokens) as entered_tokens,
        sum(tokens) filter (is_prefix) as prefix_tokens,
        sum(tokens) filter (not is_prefix) as conversation_tokens,
        -- A short text of the prompt hook is only a reminder of the rules.
        bool_or(kind is distinct from 'UserPromptSubmit' or size_bytes > 1000) as has_rules
    from {{ref "int_context_parts"}}
    where source = 'claude' and component = 'hook_context' and name = 'caveman'
    group by thread, call_index
)

select
    event_id,
    coalesce(sum(e.prefix_tokens) over in_thread, 0) + coalesce(sum(e.conversation_tokens) over in_segment, 0) as rule_tokens,
    rule_tokens * old_token_usd + coalesce(entered_tokens * (new_token_usd - old_token_usd), 0) as rule_usd
from {{ref "int_context_calls"}}
left join entries as e using (thread, call_index)
where thread in (select thread from entries)
window
    in_thread as (partition by thread order by call_index rows unbounded preceding),
    in_segment as (partition by thread, segment order by call_index rows unbounded preceding)
qualify bool_or(has_rules and e.prefix_tokens > 0) over in_thread or bool_or(has_rules) over in_segment
