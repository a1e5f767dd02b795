/*
description = """
What happened in each session's main thread, in order? kind is call, tool, result, or a message's kind. A result has the
file and line of its tool call. latency_ms is the wait for a response."""
grain = "one row per (source, session_id, step)"
key = ["source", "session_id", "step"]
inherits = ["tool_calls", "messages", "usage_events"]
materialized = true

[columns]
kind = "call, tool, result, prompt, interruption, framework or compaction."
record_id = "The key of the call, tool call or message."
context_tokens = "All input of a call, cached or not."
is_shell_read = "True if a tool call is a shell command that prints a file."
lacks_result = "True if no result of a tool call has been ingested."
step = "The record's position in the main thread, from 1."
latency_ms = "The wait for this response; null if it cannot be measured."
*/
with logged as (
    select
        source, session_id, 'call' as kind, event_id as record_id, occurred_at, file, line,
        coalesce(
            peak_prompt_tokens,
            input_tokens + cache_read_tokens + cache_write_5m_tokens + cache_write_1h_tokens + cache_write_unknown_tokens
        ) as context_tokens,
        thinking_blocks, redacted_thinking_blocks, thinking_length
    from {{ref "usage_events"}}
    where scope = 'main' and is_sum is not true
    union all by name
    select
        source, session_id, unnest(['tool', 'result']) as kind, tool_call_id as record_id,
        unnest([occurred_at, result_at]) as occurred_at, file, line,
        tool_name, tool_class, path_hash, command_segments, is_error, input_hash,
        {{is_shell_read}} as is_shell_read,
        result_at is null and result_bytes is null as lacks_result
    from {{ref "tool_calls"}}
    where scope = 'main'
    union all by name
    select
        source, session_id, kind, message_id as record_id, occurred_at, file, line,
        text_length, keyword_class, repeats_previous,
        -- Claude Code tags the text that it injects. The other agents log such text as a separate message.
        case when kind = 'framework' and source <> 'claude' then text_length else marker_length end as marker_length
    from {{ref "messages"}}
    where scope = 'main'
),

ordered as (
    select
        *,
        row_number() over thread as step,
        epoch_ms(occurred_at) - lag(epoch_ms(occurred_at)) over thread as gap_ms,
        lag(case when kind in ('call', 'tool') then kind end ignore nulls) over thread as previous_output
    from logged
    where kind <> 'result' or occurred_at is not null
    window thread as (partition by source, session_id order by occurred_at, line, kind = 'result', kind, record_id)
)

select
    e.* exclude (gap_ms, previous_output),
    case
        when gap_ms <= 0 or gap_ms >= r.longest_wait_ms or not array_contains(r.sources_with_response_time, source) then null
        -- Where a call is logged after its tools, the first of them is the response.
        when array_contains(r.sources_logging_call_last, source)
            then case when kind in ('call', 'tool') and previous_output is distinct from 'tool' then gap_ms end
        when kind = 'call' then gap_ms
    end as latency_ms
from ordered as e
cross join {{ref "audit_rules"}} as r
