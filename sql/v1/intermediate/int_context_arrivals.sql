/*
description = """
Which texts were logged before each call, and how large were they? call_index is the first call whose prompt could
contain the text. A compaction is a row of the component compaction_summary, without a size."""
grain = "one row per context part, message, tool result or compaction that a call follows"
materialized = true
*/
with parts as (
    select
        {{identify_thread}} as thread, occurred_at, line, component, kind, mcp_server, size_bytes, image_count,
        case when component = 'instruction_files' then concat(name, ' (' || kind || ')') else name end as name,
        component in ('system_prompt', 'tool_schemas') and kind is null as is_snapshot
    from {{ref "lake_context_parts"}}
    where {{in_source "source"}} and {{in_session "session_id"}}
),

-- Snapshots repeat the system prompt and the tools. The first one describes the
-- thread's first call, although it can be logged after that call.
snapshots as (
    select
        thread, component, name, any_value(mcp_server) as mcp_server, arg_min(size_bytes, (occurred_at, size_bytes)) as size_bytes,
        case
            when min(occurred_at) = min(min(occurred_at)) over (partition by thread, component) then timestamp_micros(0)
            else min(occurred_at)
        end as occurred_at
    from parts
    where is_snapshot
    group by thread, component, name
),

texts as (
    select
        {{identify_thread}} as thread, occurred_at, line, text_length as size_bytes,
        case kind when 'compaction' then 'compaction_summary' when 'prompt' then 'user_prompts' else 'reminders' end as component,
        case when component = 'reminders' then 'framework_text' end as name
    from {{ref "lake_messages"}}
    where (text_length > 0 or kind = 'compaction') and {{in_source "source"}} and {{in_session "session_id"}}
),

-- A chain of commands is named after all its programs.
commands as (
    select
        command_segments,
        nullif(array_to_string(list_sort(list_distinct([
            nullif(nullif(regexp_replace(segment, '^(RTK_DISABLED |env )?(rtk (proxy |bypass )?)?|( ?_)?( ?>)?$', '', 'g'), ''), 'cd')
            for segment in string_split(command_segments, '; ')
        ])), ' + '), '') as command
    from (select distinct command_segments from {{ref "lake_tool_calls"}} where {{in_source "source"}} and {{in_session "session_id"}})
),

results as (
    select
        {{identify_thread}} as thread, 'tool_results' as component, tool_call_id, tool_name,
        result_bytes as size_bytes, result_image_count as image_count,
        nullif(regexp_extract(tool_name, '^mcp__(.+?)(__|$)', 1), '') as mcp_server,
        coalesce(command, tool_name) as name,
        case when command is not null then 'command' end as kind,
        -- A result enters the call after the one that requested it.
        if(logs_call_last, 1, 0) as skipped_call_count,
        timestamp_micros(unix_micros(occurred_at) + 1 - skipped_call_count) as occurred_at
    from {{ref "lake_tool_calls"}}
    left join {{ref "source_capabilities"}} using (source)
    left join commands using (command_segments)
    where result_bytes is not null and {{in_source "source"}} and {{in_session "session_id"}}
),

arrivals as (
    select * from parts where not is_snapshot
    union all by name
    select * from snapshots
    union all by name
    -- Parts describe a framework text more exactly than its row in messages.
    select * from texts
    anti join (select * from parts where size_bytes > 0) as p
        on p.thread = texts.thread and p.occurred_at = texts.occurred_at and p.line = texts.line
    union all by name
    select * from results
)

select
    a.thread, s.call_index + coalesce(skipped_call_count, 0) as call_index,
    component, name, kind, mcp_server, tool_call_id, tool_name, image_count,
    size_bytes + 4500 * coalesce(image_count, 0) as size_bytes
from arrivals as a
asof inner join (
    select thread, occurred_at, call_index
    from {{ref "int_context_steps"}}
    where unattributed_reason is null and occurred_at is distinct from previous_at
) as s on s.thread = a.thread and s.occurred_at >= a.occurred_at
