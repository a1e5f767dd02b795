/*
description = """
What do the logs show of each session's main thread? value is null where the logs cannot show it. file and line point at
the extreme or percentile itself, or else at the first record that counts."""
grain = "one row per (source, session_id, fact)"
key = ["source", "session_id", "fact"]
inherits = ["audit_events"]
materialized = true

[columns]
fact = "The name of the measurement, such as turns or latency_p95_ms."
value = "Its value; null if the logs cannot show it."
*/
with measured as (
    select
        source,
        session_id,
        count(context_tokens) as turns,
        min(case when kind = 'call' then step end) as turn_step,
        count(case when kind = 'prompt' then 1 end) as goals,
        min(case when kind = 'prompt' then step end) as goal_step,
        count(case when kind = 'interruption' then 1 end) as interruptions,
        min(case when kind = 'interruption' then step end) as interruption_step,
        count(case when kind = 'compaction' then 1 end) as compactions,
        min(case when kind = 'compaction' then step end) as compaction_step,
        count(tool_class) as tools,
        min(case when kind = 'tool' then step end) as tool_step,
        count(case when is_shell_read then 1 end) as shell_reads,
        min(case when is_shell_read then step end) as shell_read_step,
        count(case when tool_class = 'read' or is_shell_read then 1 end) as reads,
        min(case when tool_class = 'read' or is_shell_read then step end) as read_step,
        count(case when tool_class = 'edit' then 1 end) as edits,
        min(case when tool_class = 'edit' then step end) as edit_step,
        count(case when tool_class = 'search' then 1 end) as searches,
        min(case when tool_class = 'search' then step end) as search_step,
        count(case when tool_class = 'shell' then 1 end) as shell_calls,
        min(case when tool_class = 'shell' then step end) as shell_step,
        count(case when tool_class = 'shell' and is_error then 1 end) as shell_errors,
        min(case when tool_class = 'shell' and is_error then step end) as shell_error_step,
        count(case when kind = 'tool' and lacks_result then 1 end) as pending_tools,
        min(case when kind = 'tool' and lacks_result then step end) as pending_tools_step,
        sum(thinking_blocks) as blocks,
        sum(thinking_length) as blocks_length,
        min(case when thinking_blocks > 0 then step end) as block_step,
        sum(redacted_thinking_blocks) as redacted,
        min(case when redacted_thinking_blocks > 0 then step end) as redacted_step,
        sum((marker_length + 3) // 4) as marker_tokens,
        sum((text_length + 3) // 4) as text_tokens,
        min(case when marker_length > 0 then step end) as marker_step,
        max(context_tokens) as peak,
        arg_max(step, context_tokens) as peak_step,
        -- A discrete quantile is the nearest rank. Each value is paired with its step.
        quantile_disc(case when latency_ms is not null then [latency_ms, step] end, [0.5, 0.95, 1]) as latencies
    from {{ref "audit_events"}}
    where kind <> 'result'
    group by source, session_id
),

facts as (
    select
        source,
        session_id,
        array_contains(r.sources_with_events, source) as has_events,
        unnest(cast([
            ('turns', turns, turn_step),
            ('peak_context_tokens', peak, peak_step),
            ('compactions', compactions, compaction_step),
            ('goals', goals, goal_step),
            ('turns_per_goal', turns / nullif(goals, 0), goal_step),
            ('interruptions', case when array_contains(r.sources_with_transcript, source) then interruptions end, interruption_step),
            ('tool_calls', tools, tool_step),
            ('reads', reads, read_step),
            ('shell_reads', shell_reads, shell_read_step),
            ('edits', edits, edit_step),
            ('read_edit_ratio', case when reads + edits > 0 then reads / greatest(edits, 1) end, least(read_step, edit_step)),
            ('searches', searches, search_step),
            ('shell_calls', shell_calls, shell_step),
            ('shell_errors', shell_errors, shell_error_step),
            ('calls_without_result', pending_tools, pending_tools_step),
            ('thinking_blocks', blocks, block_step),
            ('redacted_thinking_blocks', redacted, redacted_step),
            ('mean_thinking_length', round(blocks_length / nullif(blocks, 0)), block_step),
            ('latency_p50_ms', latencies[1][1], latencies[1][2]),
            ('latency_p95_ms', latencies[2][1], latencies[2][2]),
            ('latency_max_ms', latencies[3][1], latencies[3][2]),
            (
                'framework_pct',
                case when array_contains(r.sources_with_framework_text, source) then 1e2 * marker_tokens / nullif(text_tokens, 0) end,
                marker_step
            )
        ] as struct(fact string, value double, step bigint)[])) as f
    from measured
    cross join {{ref "audit_rules"}} as r
)

select
    facts.source,
    facts.session_id,
    f.fact,
    case when has_events or f.fact in ('turns', 'peak_context_tokens') then f.value end as value,
    e.record_id, e.file, e.line
from facts
left join {{ref "audit_events"}} as e on e.source = facts.source and e.session_id = facts.session_id and e.step = f.step
