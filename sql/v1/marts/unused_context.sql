/*
description = """
Which tools, MCP servers and skills were in the selected prompts and were never used in the selection? The tools of an
unused server have no rows of their own, so no dollar is in two rows. Skills are listed for Claude Code only, because
other agents load a skill by reading a file."""
grain = "one row per source, kind and name"
key = ["source", "kind", "name"]
inherits = ["context_costs"]
materialized = true

[columns]
kind = "tool, mcp_server or skill."
name = "The name of the tool, server or skill."
session_count = "The sessions that loaded it."
last_loaded_day = "The last day on which a prompt contained it."
tokens = "Its prompt tokens, summed over the selected calls."
cost_usd = "What those tokens cost; null without a price."
day_count = "The days from its first selected prompt to the source's last one that shows what was loaded, and at least 7."
monthly_cost_usd = "cost_usd scaled from day_count days to 30."
*/
with used as (
    select distinct source, 'tool' as kind, tool_name as name from {{ref "tool_calls"}}
    union
    select distinct source, 'mcp_server', {{extract_mcp_server "tool_name"}} from {{ref "tool_calls"}}
    union
    select source, 'skill', name from {{ref "context_parts"}} where component = 'skills' and kind = 'body'
),

loaded as (
    select
        c.source, session_id, day, tokens, cost_usd,
        case
            when component = 'skills' then 'skill'
            when mcp_server is not null and used_server.name is null then 'mcp_server'
            when component = 'tool_schemas' then 'tool'
        end as item_kind,
        if(item_kind = 'mcp_server', mcp_server, c.name) as item_name
    from {{ref "context_costs"}} as c
    left join used as used_server on used_server.source = c.source and used_server.kind = 'mcp_server' and used_server.name = mcp_server
    where component in ('tool_schemas', 'tool_listings') or component = 'skills' and c.source = 'claude'
),

sources as (
    select source, max(day) as last_day from loaded group by source
)

select
    source, item_kind as kind, item_name as name,
    count(distinct session_id) as session_count,
    max(day) as last_loaded_day,
    sum(tokens) as tokens,
    sum(cost_usd) as cost_usd,
    greatest(7, last_day - min(day) + 1) as day_count,
    sum(cost_usd) * 30 / day_count as monthly_cost_usd
from loaded
inner join sources using (source)
where
    -- Claude Code sends its placeholder to enable tool search, and the user can neither call nor remove it.
    item_kind is not null and item_name not in ('?', 'DeferredToolPlaceholder')
    and not exists (from used where used.source = loaded.source and used.kind = item_kind and used.name = item_name)
group by source, item_kind, item_name, last_day
