/*
description = """
Where did the prompt cache break, why, and what did that cost? A break is a call that sent tokens again that the
previous call of its thread had left cached. cost_usd is a part of spend, never an addition to it."""
grain = "one row per break: the call that missed (event_id), or a break that only the client logged"
key = ["source", "event_id"]
materialized = true

[columns]
source = "The agent or tool that logged it."
session_id = "The top-level session. A subagent's records carry the session that started it."
agent_id = "The subagent; null in the main thread."
agent_type = "The kind of subagent or side call."
event_id = "The key of the call that missed, or of a break that only the client logged."
occurred_at = "When it was first logged."
project = "The directory in which the session ran."
model_name = "The model's name in the price table, else as logged. Group by this column."
previous_model = "The model of the thread's previous call, as logged."
cause = "The cause that the client or the API logged, or else model, ttl_expiry, client_upgrade, new_prompt, client_message or unknown."
causes = "All the causes; only a client's log gives several."
gap_seconds = "The time since the thread's previous call; null if only the client logged the break."
previous_cache_read_tokens = "What the previous call read from the cache."
previous_cached_tokens = "What the previous call left cached; null if only the client logged the break."
cache_miss_reason = "The reason that the API gave for the miss; null if it gave none."
cache_read_tokens = "Input read from cache."
drop_tokens = "The cached tokens that the call did not read."
lost_tokens = "The part of the drop that was sent again."
cost_usd = "What the lost tokens cost above a cache read; null without a price, or if untrusted."
found_in = "usage, client log, or both."
is_untrusted = "True if the client found that the gateway misreports its cache use."
file = "The file that it was read from."
line = "Its line in that file, or its row id in a database."
*/
with breaks as materialized (
    select * from {{ref "int_cache_break_calls"}}
),

calls as (
    select *, false as is_remainder, false as mixes_models from breaks
),

priced as (
    {{price_calls "calls" (ref "model_prices")}}
),

explained as (
    select
        b.source, b.session_id, b.agent_id, b.agent_type, b.event_id, b.occurred_at, b.project, b.file, b.line,
        p.model_name, p.cache_read_tokens, p.input_rate, p.cache_read_rate,
        b.found_in, b.is_untrusted, b.previous_model, b.previous_cache_read_tokens, b.drop_tokens, b.gap_seconds,
        b.previous_cached_tokens, b.cache_miss_reason,
        -- The API's other reasons say only that it could not compare the two prompts.
        string_split(coalesce(nullif(b.categories, 'unknown'), case
            when b.cache_miss_reason = 'model_changed' then 'model'
            when b.cache_miss_reason = 'system_changed' then 'system_prompt'
            when b.cache_miss_reason = 'tools_changed' then 'tools'
            when b.cache_miss_reason = 'messages_changed' then 'message_history'
            when p.model_key <> earlier.model_key and b.previous_model is not null and p.model is not null then 'model'
            when b.gap_seconds > b.ttl_seconds then 'ttl_expiry'
            when b.is_other_version then 'client_upgrade'
            when b.follows_prompt then 'new_prompt'
            when b.follows_client_message then 'client_message'
            else 'unknown'
        end), ',') as causes,
        -- A prompt that shrank resent only part of the drop in cached tokens. A client's log does not record that part.
        case
            when b.found_in = 'client log' and contains(b.categories, 'compact') then 0
            else least(b.drop_tokens, p.prompt_tokens - p.cache_read_tokens)
        end as lost_tokens,
        -- Resent tokens count as cache writes first. A client's log has no counts, but Anthropic always writes to the cache.
        case
            when b.found_in = 'client log' and p.maker = 'anthropic' then lost_tokens
            else least(lost_tokens, p.cache_write_tokens)
        end as rewritten_tokens,
        coalesce(p.cache_write_usd / nullif(p.cache_write_tokens, 0), p.cache_write_5m_rate) as write_rate
    from breaks as b
    inner join priced as p on p.event_id = b.event_id
    left join {{ref "int_model_keys"}} as earlier
        on earlier.logged_model = b.previous_model
)

select
    source, session_id, agent_id, agent_type, event_id, occurred_at, project, model_name, previous_model,
    causes[1] as cause, causes, gap_seconds, previous_cache_read_tokens, cache_read_tokens, drop_tokens, lost_tokens,
    case
        when not is_untrusted
            then round(
                rewritten_tokens * coalesce(nullif(write_rate, 0), input_rate)
                + (lost_tokens - rewritten_tokens) * input_rate - lost_tokens * cache_read_rate, 10
            )
    end as cost_usd,
    found_in, is_untrusted, file, line, previous_cached_tokens, cache_miss_reason
from explained
