/*
description = """
What does each agent and subagent type send before the conversation starts, according to its logs? The rows describe
the latest selected launch of each type, preferring one whose system prompt and tools were logged. The user's prompt
is excluded, and so are forks."""
grain = "one row per source, scope, agent_type, component and name"
key = ["source", "scope", "agent_type", "component", "name"]
inherits = ["context_costs"]
materialized = true

[columns]
occurred_at = "The time of the launch's first call."
launch_count = "The selected launches of this type."
tokens = "The part's size in that call."
size_bytes = "The size of its text; null for the component prefix, which is not logged."
*/
with launches as (
    select
        thread, count(*) over by_type as launch_count
    from {{ref "int_context_calls"}}
    where call_index = 1 and is_selected and remainder_reason is distinct from 'inherited_context'
    window by_type as (partition by source, scope, agent_type)
    -- A remainder has a reason only if the system prompt and the tools were logged.
    qualify row_number() over (by_type order by remainder_reason is null, occurred_at desc, event_id) = 1
)

select
    source, scope, agent_type, session_id, project, occurred_at, launch_count, component, name,
    sum(tokens) as tokens,
    cast(sum(size_bytes) as bigint) as size_bytes
from launches
inner join {{ref "int_context_entries"}} using (thread)
where is_prefix
group by all
