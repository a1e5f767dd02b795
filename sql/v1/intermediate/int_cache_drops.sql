/*
description = """
Which calls sent tokens again that the previous call had left cached? The miss must be at least 2,000 tokens and 5% of
the cached tokens. The first call after a compaction misses by design, and is excluded."""
grain = "one row per such call that the filters select"
key = ["event_id"]
materialized = true

[columns]
follows_prompt = "True if the user wrote a prompt or interrupted the agent since the previous call."
follows_client_message = "True if the client inserted a message since the previous call."
*/
with drops as (
    select
        event_id, source, session_id, agent_id, occurred_at, gap_seconds, ttl_seconds, previous_cached_tokens,
        previous.occurred_at as previous_at, previous.model as previous_model,
        previous.cache_read_tokens as previous_cache_read_tokens,
        previous_cached_tokens - cache_read_tokens as drop_tokens,
        client_version <> previous.client_version as is_other_version
    from {{ref "int_cache_steps"}}
    where
        previous_cached_tokens is not null
        and least(previous_cached_tokens, prompt_tokens) - cache_read_tokens >= greatest(2000, previous_cached_tokens / 20)
        and is_selected
)

select
    d.* exclude (source, session_id, agent_id, occurred_at, previous_at),
    bool_or(m.kind in ('prompt', 'interruption')) as follows_prompt,
    bool_or(m.kind = 'framework') as follows_client_message
from drops as d
left join {{ref "lake_messages"}} as m
    on
        hash(m.source, m.session_id, m.agent_id) = hash(d.source, d.session_id, d.agent_id)
        and m.occurred_at between d.previous_at and d.occurred_at
group by all
having bool_or(m.kind = 'compaction') is not true
