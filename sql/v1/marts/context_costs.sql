/*
description = """
What was in the prompts, and what did it cost? A token counts once for every call that contained it. The rows add up to
the prompt tokens and the prompt cost of the selected logged calls; only the division among texts that arrived together
is an estimate. Usage that only a client's totals show is excluded."""
grain = "one row per thread, day, component and name"
key = ["source", "session_id", "scope", "agent_id", "day", "component", "name"]
inherits = ["spend"]
materialized = true

[columns]
component = """
system_prompt, tool_schemas, skills, instruction_files, tool_listings, hook_context, reminders, user_prompts,
tool_results, assistant_output, compaction_summary, prefix (the unlogged system prompt and tools) or unattributed."""
name = "The tool, command, server, skill, file, hook event, kind of output, or reason why it is unattributed."
mcp_server = "The MCP server that the schema, listing or result comes from."
is_command = "True if name is the programs of a shell command."
tokens = "The prompt tokens, summed over the day's calls."
cost_usd = "What those tokens cost; null if none of the day's calls has a price."
*/
with days as (
    -- What one token at scale 1 adds up to on each day. Segment 0 is the prefix.
    select
        thread, day, segment, sum(scale * pass_count) as read_count, sum(scale * if(call_index = 1, new_token_usd, old_token_usd)) as token_usd
    from (
        select *, conversation_scale as scale from {{ref "int_context_calls"}}
        union all
        select * replace (0 as segment), prefix_scale from {{ref "int_context_calls"}}
    )
    where is_selected
    group by all
),

entries as materialized (
    select
        thread, day, component, name, if(is_prefix, 0, segment) as layer_segment,
        max(mcp_server) as mcp_server, bool_or(kind = 'command') as is_command,
        sum(tokens / conversation_scale) as unscaled_tokens,
        sum(tokens * (if(is_selected, pass_count, 0) + day_reread_count)) as day_tokens,
        sum(tokens * (if(is_selected, coalesce(new_token_usd, 0), 0) + day_reread_token_usd)) as day_usd
    from {{ref "int_context_entries"}}
    group by all
),

amounts as (
    select thread, day, component, name, mcp_server, is_command, day_tokens as tokens, day_usd as cost_usd
    from entries
    where layer_segment > 0
    union all
    select e.thread, d.day, component, name, mcp_server, is_command, unscaled_tokens * read_count, unscaled_tokens * token_usd
    from entries as e
    inner join days as d on d.thread = e.thread and d.segment = layer_segment
    where d.day > e.day or layer_segment = 0
    union all
    select thread, day, 'unattributed', unattributed_reason, null, null, prompt_tokens, prompt_usd
    from {{ref "int_context_steps"}}
    where unattributed_reason is not null and is_selected
),

threads as (
    select
        thread, day, source, session_id, scope, agent_id, min(agent_type) as agent_type, min(project) as project,
        count(prompt_usd) > 0 as has_price
    from {{ref "int_context_steps"}}
    where is_selected
    group by all
)

select
    source, session_id, scope, agent_id, agent_type, project, t.day, component, name,
    max(mcp_server) as mcp_server,
    coalesce(bool_or(is_command), false) as is_command,
    sum(tokens) as tokens,
    case when bool_or(has_price) then coalesce(sum(cost_usd), 0) end as cost_usd
from amounts as a
inner join threads as t on t.thread = a.thread and t.day is not distinct from a.day
where tokens > 0
group by all
