/*
description = """
How did each call's prompt differ from the previous one in its thread? It has every call of the sessions that the
filters select, because a prompt consists of what earlier calls added; is_selected marks the calls that count. A call
with an unattributed_reason is not a step of a conversation, and is ordered apart from its thread."""
grain = "one row per logged call with a prompt"
key = ["source", "event_id"]
materialized = true

[columns]
call_index = "The call's position in its thread, from 1."
context_tokens = "The size of the prompt. It is below prompt_tokens where a response took several passes."
growth_tokens = "context_tokens minus the previous call's; negative if the prompt shrank."
prose_tokens = "The estimated part of the output that is text; null if the log cannot show it."
tool_input_tokens = "The estimated part of the output that is tool calls."
reasoning_tokens = "The part of the output that is reasoning: as reported, or else what the visible output leaves."
*/
with calls as (
    select
        source, event_id, session_id, parent_session_id, scope, agent_id, agent_type, project, model_name, occurred_at, line,
        {{identify_thread}} as thread,
        {{is_selected}} as is_selected,
        case
            when is_sum or occurred_at is null then 'summed_calls'
            -- A separately billed pass of a response has its type as its agent_id.
            when scope = 'auxiliary' or agent_id = agent_type then 'auxiliary_calls'
        end as unattributed_reason,
        prompt_tokens, cache_read_tokens, output_tokens, output_is_lower_bound, reasoning_tokens as reported_reasoning_tokens,
        coalesce(nullif(peak_prompt_tokens, 0), prompt_tokens) as context_tokens,
        {{compute_prompt_cost}} as prompt_usd,
        prompt_usd * coalesce(cache_read_usd / nullif(input_usd + cache_write_usd + cache_read_usd, 0), 0) as cache_read_cost_usd
    from {{ref "priced_calls"}}
    where prompt_tokens > 0 and {{in_source "source"}} and {{in_session "session_id"}}
),

outputs as (
    select
        calls.*,
        prose_bytes + tool_input_bytes as visible_bytes,
        -- Output is mostly code and JSON, which have about 2.5 bytes per token.
        case when output_is_lower_bound then greatest(output_tokens, visible_bytes / 2.5) else output_tokens end as full_output_tokens,
        least(full_output_tokens, coalesce(
            reported_reasoning_tokens,
            case when thinking_blocks > 0 then greatest(0, full_output_tokens - coalesce(visible_bytes, 0) / 2.5) else 0 end
        )) as reasoning_tokens,
        (full_output_tokens - reasoning_tokens) * prose_bytes / nullif(visible_bytes, 0) as prose_tokens,
        (full_output_tokens - reasoning_tokens) * tool_input_bytes / nullif(visible_bytes, 0) as tool_input_tokens
    from calls
    inner join (
        select source, event_id, prose_bytes, tool_input_bytes, thinking_blocks from {{ref "lake_usage_events"}}
    ) using (source, event_id)
    {{- if not (and scope.Since.IsZero scope.Until.IsZero (not scope.Projects) (not scope.Models))}}
    where thread in (select {{identify_thread}} from {{ref "usage_events"}})
    {{- end}}
)

select
    * exclude (line, visible_bytes, reported_reasoning_tokens),
    local_day(occurred_at) as day,
    row_number() over by_time as call_index,
    context_tokens - coalesce(lag(context_tokens) over by_time, 0) as growth_tokens,
    min(context_tokens) over by_time as min_context_tokens,
    lag(occurred_at) over by_time as previous_at,
    lag(full_output_tokens) over by_time as previous_output_tokens,
    lag(prose_tokens) over by_time as previous_prose_tokens,
    lag(tool_input_tokens) over by_time as previous_tool_input_tokens,
    lag(reasoning_tokens) over by_time as previous_reasoning_tokens
from outputs
window by_time as (partition by thread, unattributed_reason order by occurred_at, line, context_tokens, event_id rows unbounded preceding)
