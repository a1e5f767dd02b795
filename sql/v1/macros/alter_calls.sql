/*
description = """
Returns the selected calls as they were logged (scenario_id 0), and again for each scenario that changes them, as input
for price_calls. The relation scenarios has the columns scenario_id, only_scope, new_model, new_ttl_seconds and
compact_at_tokens, where null means no change. price_calls passes event_id through, so that column identifies the
scenario too. docs/whatif.md explains the method."""
parameters = ["scenarios"]
*/
with segments as (
    select
        *,
        if(is_step, prompt_tokens, null) as step_tokens,
        sum(if(is_step and 2 * prompt_tokens < previous.prompt_tokens, 1, 0)) over by_time as segment,
        min(step_tokens) over by_time as prefix_tokens
    from {{ref "int_cache_steps"}}
    window by_time as (partition by thread order by occurred_at, line, event_id rows unbounded preceding)
),

peaks as (
    select
        *,
        max(step_tokens) over (by_time rows unbounded preceding) as peak_tokens,
        max(step_tokens) over (by_time rows between unbounded preceding and 1 preceding) as previous_peak_tokens
    from segments
    window by_time as (partition by thread, segment order by occurred_at, line, event_id)
    qualify is_selected
),

changes as (
    select
        c.*, s.scenario_id, s.compact_at_tokens,
        -- A refusal can be unbilled, and another model might not have refused.
        case when is_refusal is not true then s.new_model end as new_model,
        case when has_explicit_cache and is_sum is not true then s.new_ttl_seconds end as new_ttl,
        case
            when new_ttl is null or previous_cached_tokens is null then 0
            when gap_seconds > new_ttl and gap_seconds <= ttl_seconds then -cache_read_tokens
            when
                gap_seconds > ttl_seconds and gap_seconds <= new_ttl
                and model = previous.model and client_version is not distinct from previous.client_version
                and not ends_with(coalesce(cache_miss_reason, ''), '_changed')
                then least(cache_write_tokens, greatest(0, previous_cached_tokens - cache_read_tokens))
            else 0
        end as gained_read_tokens,
        -- A compaction replaces compact_at_tokens by the prefix and a summary, so their number has a closed form.
        10000 as summary_tokens,
        case
            when is_step and s.compact_at_tokens - prefix_tokens >= 2 * summary_tokens
                then s.compact_at_tokens - prefix_tokens - summary_tokens
        end as freed_tokens,
        greatest(0, (peak_tokens - s.compact_at_tokens + freed_tokens - 1) // freed_tokens) as compaction_count,
        compaction_count - greatest(0, (previous_peak_tokens - s.compact_at_tokens + freed_tokens - 1) // freed_tokens)
            as new_compaction_count,
        least(prompt_tokens, greatest(prefix_tokens + summary_tokens, prompt_tokens - coalesce(compaction_count * freed_tokens, 0)))
            as new_prompt_tokens
    from peaks as c
    inner join (select * from {{.scenarios}} union all by name select 0 as scenario_id) as s on coalesce(s.only_scope = c.scope, true)
),

-- Request 0 is the call itself. The others are the compactions that precede it.
requests as (
    select
        *,
        request_index > 0 as is_compaction,
        if(is_compaction, compact_at_tokens, new_prompt_tokens) as request_tokens,
        cache_read_tokens + gained_read_tokens as cached_tokens,
        least(cached_tokens, request_tokens, case
            when is_compaction then greatest(prefix_tokens, cached_tokens - (compaction_count - request_index) * freed_tokens)
            when new_compaction_count > 0 then prefix_tokens
            else greatest(prefix_tokens, cached_tokens - (prompt_tokens - new_prompt_tokens))
        end) as read_tokens,
        case
            -- Anthropic's cache must be written, whereas the logged model's may have been implicit.
            when contains(lower(new_model), 'claude') and not has_explicit_cache then request_tokens - read_tokens
            when cache_write_tokens - gained_read_tokens > 0 or has_explicit_cache and cached_tokens > 0
                then greatest(0, request_tokens - read_tokens - input_tokens)
            else 0
        end as written_tokens,
        new_ttl is null and request_tokens = prompt_tokens and written_tokens = cache_write_tokens as has_logged_writes,
        coalesce(new_ttl, if(cache_write_1h_tokens > 0, 3600, ttl_seconds)) = 3600 as writes_for_1h
    from (select *, unnest(range(new_compaction_count + 1)) as request_index from changes)
    where scenario_id = 0 or new_model is not null or new_ttl is not null or compaction_count > 0
)

select
    e.* replace (
        struct_pack(scenario_id, event_id := e.event_id, is_compaction) as event_id,
        coalesce(new_model, e.model) as model,
        if(new_model is null, provider, null) as provider,
        if(new_model is null, service_tier, null) as service_tier,
        if(new_model is null, speed, null) as speed,
        if(new_model is null, inference_region, null) as inference_region,
        request_tokens - read_tokens - written_tokens as input_tokens,
        read_tokens as cache_read_tokens,
        if(has_logged_writes, cache_write_5m_tokens, if(writes_for_1h, 0, written_tokens)) as cache_write_5m_tokens,
        if(has_logged_writes, e.cache_write_1h_tokens, if(writes_for_1h, written_tokens, 0)) as cache_write_1h_tokens,
        if(has_logged_writes, cache_write_unknown_tokens, 0) as cache_write_unknown_tokens,
        if(is_compaction, summary_tokens, output_tokens) as output_tokens,
        if(is_compaction, 0, web_search_requests) as web_search_requests
    ),
    false as is_remainder, false as mixes_models
from requests as r
inner join {{ref "usage_events"}} as e on e.source = r.source and e.event_id = r.event_id
