/*
description = """
What did it cost to start each subagent? prompt_tokens is its prefix and its task, cached or not. prompt_usd is what
they cost, and cost_usd adds the output."""
grain = "one row per subagent (source, session_id, agent_id): its first logged call"
key = ["source", "session_id", "agent_id"]
inherits = ["priced_calls"]
materialized = true

[columns]
event_id = "The key, derived from the call's content."
day = "The day of the call in the report's time zone."
prompt_usd = "The cost of the call's prompt; null if the model has no price."
*/
with first_calls as (
    select min_by(event_id, (occurred_at, line, event_id)) as event_id
    from {{ref "lake_usage_events"}}
    -- An advisor call happens within a response, and is not a subagent launch.
    where scope = 'subagent' and agent_id is distinct from 'advisor' and {{in_source "source"}}
    -- Older logs have no agent_id, but one file per subagent.
    group by source, session_id, coalesce(agent_id, file)
)

select
    event_id, source, session_id, agent_id, agent_type, project, model_name, occurred_at,
    local_day(occurred_at) as day,
    prompt_tokens, cache_read_tokens, cost_usd,
    case when input_rate is not null then input_usd + cache_read_usd + cache_write_usd end as prompt_usd
from {{ref "priced_calls"}}
where
    scope = 'subagent' and event_id in (select event_id from first_calls)
    and {{in_period "occurred_at"}} and {{in_source "source"}} and {{in_model "model"}} and {{in_project "project"}}
