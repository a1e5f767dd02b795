/*
description = "How large is the first request of each subagent type that `ingest measure --subagents` captured?"
grain = "one row per (measurement_id, agent_type)"
key = ["measurement_id", "agent_type"]
inherits = ["prefix_subagents", "prefix_sizes"]

[columns]
is_latest = "True for the newest measurement of a harness and variant on a machine that includes subagents."
model = "The model that the subagent requested."
total_chars = "The size of the subagent's complete request."
system_chars = "The size of its system prompt."
tools_count = "The number of its tool schemas."
tools_chars = "The size of its tool schemas."
main_agent_pct = "total_chars as a percentage of the main agent's."
*/
select
    m.measurement_id, m.measured_at, m.host, m."user", m.harness, m.variant,
    m.measured_at = max(m.measured_at) over (partition by m."user", m.host, m.harness, m.variant) as is_latest,
    s.agent_type, s.model, s.total_chars, s.system_chars, s.tools_count, s.tools_chars,
    s.system_chars + s.tools_chars as prefix_chars,
    1e2 * s.total_chars / nullif(m.total_chars, 0) as main_agent_pct
from {{ref "prefix_sizes"}} as m
inner join {{ref "prefix_subagents"}} as s on s.breakdown_id = m.breakdown_id
