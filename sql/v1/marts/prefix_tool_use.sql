/*
description = "Which of the tools that a harness sends with every request does the user call?"
grain = "one row per tool (tool_id) in the latest measurement of each harness and variant"
inherits = ["prefix_sizes", "prefix_tools"]
materialized = true

[columns]
calls = """
The harness's logged calls of the tool under a report's filters. It is null where the logs cannot show that the tool is
unused: the selection has no tool call of the harness, the tool has no name, or the provider runs it."""
last_called_at = "The time of the last of those calls."
harness_calls = "The harness's logged calls of all tools under the same filters."
*/
with renames as (
    select 'claude' as source, 'Task' as tool_name, 'Agent' as new_name
),

calls_by_tool as (
    select source, coalesce(new_name, tool_name) as tool_name, count(*) as calls, max(occurred_at) as last_called_at
    from {{ref "tool_calls"}}
    left join renames using (source, tool_name)
    where source in (select harness from {{ref "prefix_sizes"}})
    group by 1, 2
),

calls_by_harness as (
    select source, cast(sum(calls) as bigint) as harness_calls from calls_by_tool group by source
)

select
    t.tool_id, m.measurement_id, m.harness, m.variant, t.tool_name,
    case when m.mcp_tools_count is not null then t.mcp_server end as mcp_server,
    t.chars,
    m.prefix_chars,
    coalesce(c.calls, case
        when
            e.harness_calls > 0
            and not regexp_full_match(t.tool_name, '[?]|(web_search|web_fetch|code_execution)(_.*)?|googleSearch|urlContext|codeExecution')
            then 0
    end) as calls,
    c.last_called_at,
    e.harness_calls
from {{ref "prefix_sizes"}} as m
inner join {{ref "prefix_tools"}} as t on t.tool_list_id = m.tool_list_id
left join calls_by_harness as e on e.source = m.harness
left join renames as r on r.source = m.harness and r.tool_name = t.tool_name
left join calls_by_tool as c on c.source = m.harness and c.tool_name = coalesce(r.new_name, t.tool_name)
-- Claude Code sends this placeholder to enable tool search, and the user can neither call nor remove it.
where m.is_latest and t.tool_name <> 'DeferredToolPlaceholder'
