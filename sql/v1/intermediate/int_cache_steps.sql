/*
description = """
What had the previous call of its thread left in the cache when each call was made? It includes the calls before the
period in the selected sessions, because those are the baseline of the first call within it."""
grain = "one row per logged call"
key = ["source", "event_id"]
materialized = true

[columns]
is_step = "True if the row is one request of a conversation: no auxiliary call, sum of calls or response of several passes."
previous_cached_tokens = "What the previous call left cached; null if this call does not continue that call's prompt."
ttl_seconds = "The lifetime of those tokens."
*/
with sessions as materialized (
    select
        hash(session_id) as session_hash,
        min(coalesce(log_started_at, timestamp_micros(unix_micros(occurred_at) - 30 * 864e8))) as started_at,
        max(occurred_at) as ended_at
    from {{ref "usage_events"}}
    group by all
),

calls as (
    select
        source, event_id, session_id, scope, agent_id, occurred_at, line, model, client_version, cache_miss_reason,
        is_sum, is_refusal, input_tokens, cache_read_tokens, cache_write_1h_tokens,
        {{is_selected}} as is_selected,
        -- Older logs name no subagent, but give each one a file.
        hash({{identify_thread}}, case when agent_id is null and scope <> 'main' then file end) as thread,
        cache_write_5m_tokens + cache_write_1h_tokens + cache_write_unknown_tokens as cache_write_tokens,
        input_tokens + cache_read_tokens + cache_write_tokens as prompt_tokens,
        scope <> 'auxiliary' and is_sum is not true and peak_prompt_tokens is null and prompt_tokens > 0 as is_step,
        coalesce(contains(lower(model), 'claude'), false) as has_explicit_cache
    from {{ref "lake_usage_events"}}
    where
        occurred_at between (select min(started_at) from sessions) and (select max(ended_at) from sessions)
        -- With a plain semi join, DuckDB would keep the wide side in memory.
        and (hash(session_id) in (select session_hash from sessions)) is true
),

pairs as (
    select
        *,
        lag(struct_pack(
            is_step, occurred_at, model, client_version, prompt_tokens, cache_read_tokens, cache_write_tokens, has_explicit_cache
        )) over by_time as previous,
        -- An implicit cache logs no writes and retains whole prompts. A read is the only evidence that there is one.
        max(cache_read_tokens) over by_time > 0 and max(cache_write_tokens) over by_time = 0 as has_only_reads,
        lag(case when cache_write_tokens > 0 then cache_write_1h_tokens > 0 end ignore nulls) over by_time as was_written_for_1h
    from calls
    window by_time as (partition by thread, prompt_tokens = 0 order by occurred_at, line, event_id rows unbounded preceding)
)

select
    * exclude (has_only_reads, was_written_for_1h),
    -- A prompt under half the size of the previous one starts a new conversation.
    case when is_step and previous.is_step and 2 * prompt_tokens >= previous.prompt_tokens then
        if(
            has_only_reads and not previous.has_explicit_cache,
            previous.prompt_tokens, previous.cache_read_tokens + previous.cache_write_tokens
        )
    end as previous_cached_tokens,
    (unix_micros(occurred_at) - unix_micros(previous.occurred_at)) / 1e6 as gap_seconds,
    if(coalesce(was_written_for_1h, cache_write_1h_tokens > 0), 3600, 300) as ttl_seconds
from pairs
