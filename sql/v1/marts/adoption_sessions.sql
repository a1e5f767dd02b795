/*
description = "How many of each session's shell calls went through rtk?"
grain = "one row per (source, session_id) with shell calls, its subagents included"
key = ["source", "session_id"]
inherits = ["compute_adoption_metrics"]
materialized = true

[columns]
source = "The agent that logged the session."
session_id = "The agent's session."
project = "The directory of the first shell call."
last_call_at = "The time of the last shell call."
*/
select
    source,
    session_id,
    min_by(project, started_at) as project,
    max(ended_at) as last_call_at,
    {{compute_adoption_metrics}}
from {{ref "int_adoption_rollup"}}
group by source, session_id
