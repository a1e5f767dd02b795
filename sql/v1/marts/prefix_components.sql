/*
description = """
What does each measured request consist of? The rows of one measurement and agent type add up to the request's total_chars.
A measurement whose pack had neither captures nor components has no rows."""
grain = "one row per (measurement_id, agent_type, component, name)"
key = ["measurement_id", "agent_type", "component", "name"]
inherits = ["prefix_sizes", "prefix_parts"]
materialized = true

[columns]
component = """
system_prompt, tool_schemas, skills, instruction_files, tool_listings, hook_context, reminders, user_prompts, or
unattributed for JSON syntax and request parameters."""
*/
with totals as (
    select breakdown_id, cast(null as varchar) as agent_type, total_chars from {{ref "prefix_sizes"}}
    union all
    select breakdown_id, agent_type, total_chars from {{ref "prefix_subagents"}}
),

parts as (
    select breakdown_id, agent_type, component, name, chars from {{ref "prefix_parts"}}
    union all
    select p.breakdown_id, p.agent_type, 'unattributed', null, t.total_chars - sum(p.chars)
    from {{ref "prefix_parts"}} as p
    inner join totals as t on t.breakdown_id = p.breakdown_id and t.agent_type is not distinct from p.agent_type
    group by p.breakdown_id, p.agent_type, t.total_chars
)

select
    m.measurement_id, m.measured_at, m.host, m."user", m.harness, m.variant, m.is_floor, m.is_latest,
    p.agent_type, p.component, p.name, cast(p.chars as bigint) as chars
from {{ref "prefix_sizes"}} as m
inner join parts as p on p.breakdown_id = m.breakdown_id
