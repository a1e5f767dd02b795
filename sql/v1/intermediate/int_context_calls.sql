/*
description = """
How is each call's growth divided, and what does a token cost that enters a thread at this call? A prompt has two
layers. The prefix is what the first call had besides the conversation, and it survives compactions. The conversation is
everything else; a segment is the calls that share one, and a smaller prompt within a segment scales it down. The
columns reread_* include only calls that the filters select."""
grain = "one row per call of a conversation"
key = ["source", "event_id"]
inherits = ["int_context_steps"]
materialized = true

[columns]
tokens_per_byte = "The tokens that each byte logged before this call receives."
retained_output_tokens = "The part of the growth that is the previous call's output."
remainder_tokens = "The part of the growth that no logged text explains."
prefix_scale = "The fraction of the first call's prefix that this prompt contains."
conversation_scale = "The product of the factors by which the conversation has shrunk in this segment."
new_token_usd = "What this call paid for a token that entered here; null without a price."
old_token_usd = "What this call paid for each older token; null without a price."
reread_count = "The later calls of the segment."
reread_token_usd = "What those calls paid for one token that entered here."
*/
with arrivals as (
    select
        thread, call_index,
        coalesce(sum(size_bytes), 0) as logged_bytes,
        coalesce(sum(size_bytes) filter (component in ('user_prompts', 'tool_results')), 0) as conversation_bytes,
        -- A token has at least one byte, and the client wraps each text. A document's size is unknown.
        sum(case when image_count > 0 then 1e9 else size_bytes + 100 end) as max_tokens,
        bool_or(component = 'system_prompt') and bool_or(component = 'tool_schemas') as has_snapshot,
        bool_or(component = 'compaction_summary') as has_compaction
    from {{ref "int_context_arrivals"}}
    group by thread, call_index
),

divisions as (
    select
        thread, call_index, day, is_selected, growth_tokens, context_tokens, min_context_tokens,
        prompt_tokens, cache_read_tokens, prompt_usd, cache_read_cost_usd,
        growth_tokens < 0 and coalesce(has_compaction, false) as is_compacted,
        greatest(0, least(growth_tokens, coalesce(previous_output_tokens, 0))) as retained_output_tokens,
        case
            when coalesce(logged_bytes, 0) = 0 then 0
            when call_index > 1 then least(greatest(0, growth_tokens) - retained_output_tokens, max_tokens)
            -- With under 2 bytes per token, the first prompt has more than was logged for it.
            when has_snapshot and 2 * context_tokens <= logged_bytes then context_tokens
            else least(context_tokens, {{estimate_text_tokens "logged_bytes"}})
        end as logged_tokens,
        coalesce(logged_tokens / nullif(logged_bytes, 0), 0) as tokens_per_byte,
        greatest(0, growth_tokens) - retained_output_tokens - logged_tokens as remainder_tokens,
        case
            when call_index > 1 then 'unlogged_text'
            -- Not every fork is marked, and a log can lack its beginning. No usual prefix is this large.
            when parent_session_id is not null and scope = 'main' or remainder_tokens > 100000 then 'inherited_context'
            when has_snapshot then 'unlogged_text'
        end as remainder_reason, -- null if the remainder is the prefix
        case
            when call_index = 1
                then context_tokens - tokens_per_byte * coalesce(conversation_bytes, 0) - if(remainder_reason is null, 0, remainder_tokens)
        end as first_prefix_tokens
    from {{ref "int_context_steps"}}
    left join arrivals using (thread, call_index)
    where unattributed_reason is null
),

layers as (
    select
        d.*,
        greatest(0, least(f.prefix_tokens, min_context_tokens)) as current_prefix_tokens,
        coalesce(current_prefix_tokens / nullif(f.prefix_tokens, 0), 0) as prefix_scale,
        context_tokens - current_prefix_tokens as conversation_tokens,
        -- A conversation of less than a token is a rounding error, and cannot be scaled.
        is_compacted or growth_tokens < 0 and conversation_tokens < 1 as is_cleared,
        case when growth_tokens < 0 and not is_cleared then ln(conversation_tokens / (conversation_tokens - growth_tokens)) else 0 end
            as log_factor
    from divisions as d
    inner join (select thread, first_prefix_tokens as prefix_tokens from divisions where call_index = 1) as f using (thread)
),

segments as (
    select
        *,
        -- A new segment also starts before the product of the factors would underflow.
        sum(log_factor) over by_index as log_scale,
        floor(log_scale / -300) as underflow_count,
        cast(1 + sum(if(is_cleared, 1, 0)) over by_index + underflow_count as integer) as segment,
        exp(log_scale + 300 * underflow_count) as conversation_scale,
        is_cleared or underflow_count > floor((log_scale - log_factor) / -300) as is_reset,
        if(is_reset, conversation_tokens, greatest(0, growth_tokens)) as new_tokens,
        -- New tokens take the input that was not read from cache first.
        prompt_tokens - cache_read_tokens as uncached_tokens,
        if(
            new_tokens >= context_tokens, prompt_usd,
            (prompt_usd - cache_read_cost_usd) * least(new_tokens, uncached_tokens) / greatest(1, uncached_tokens)
            + cache_read_cost_usd * greatest(0, new_tokens - uncached_tokens) / greatest(1, cache_read_tokens)
        ) as new_usd,
        coalesce(new_usd / nullif(new_tokens, 0), (prompt_usd - cache_read_cost_usd) / greatest(1, uncached_tokens)) as new_token_usd,
        (prompt_usd - new_usd) / coalesce(nullif(context_tokens - new_tokens, 0), 1) as old_token_usd,
        prompt_tokens / context_tokens as pass_count
    from layers
    window by_index as (partition by thread order by call_index rows unbounded preceding)
),

-- Suffix sums: one pass from the end gives every call the sums over its later calls. The count
-- is a sum too, because DuckDB takes quadratic time for a filtered count(*) over a window.
rereads as (
    select
        thread, call_index, segment, is_compacted, is_reset, new_tokens, retained_output_tokens, tokens_per_byte,
        remainder_tokens, remainder_reason, prefix_scale, conversation_scale, pass_count, new_token_usd, old_token_usd,
        cast(coalesce(sum(if(is_selected, 1, 0)) over later_in_segment, 0) as bigint) as reread_count,
        coalesce(sum(conversation_scale * old_token_usd) filter (is_selected) over later_in_segment, 0) / conversation_scale as reread_token_usd,
        coalesce(sum(conversation_scale * pass_count) filter (is_selected) over later_in_day, 0) / conversation_scale as day_reread_count,
        coalesce(sum(conversation_scale * old_token_usd) filter (is_selected) over later_in_day, 0) / conversation_scale as day_reread_token_usd
    from segments
    inner join (select thread, day, max(call_index) as last_index_of_day from divisions group by thread, day) using (thread, day)
    window
        backward as (partition by thread, segment order by call_index desc),
        later_in_segment as (backward rows between unbounded preceding and 1 preceding),
        later_in_day as (backward rows between last_index_of_day - call_index preceding and 1 preceding)
)

-- The windows above sort only the columns that they need.
select *
from {{ref "int_context_steps"}}
inner join rereads using (thread, call_index)
where unattributed_reason is null
