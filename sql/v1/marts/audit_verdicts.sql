/*
description = """
What kind of session was it, and how healthy? A factor that the logs cannot show causes no deduction.
Experimental: the rules are heuristics that nobody has validated."""
grain = "one row per (source, session_id) whose agent logs its prompts and tools"
key = ["source", "session_id"]
inherits = ["audit_facts"]

[columns]
rule_version = "The version of the rules in audit_rules."
read_tool_calls = "The reads that these rules count, which exclude reads through the shell."
session_type = "discussion, coding, research, debugging or mixed."
read_edit_band = "healthy, degraded or critical; null without reads and edits."
frustration_signals = "The signals of the family frustration."
anti_patterns = "The signals of the family anti-pattern; null if the logs cannot show them."
frustration_impact = "The deduction for frustration signals."
anti_pattern_impact = "The deduction for anti-patterns."
redaction_impact = "The deduction for redacted thinking."
base_score = "The score before deductions."
health_score = "The score after deductions."
health_label = "excellent, good, fair or poor."
findings = "The names of the findings; null if there are none."
*/
with facts as (
    select
        source,
        session_id,
        max(case when fact = 'tool_calls' then value end) as tools,
        -- These rules count only the calls of a read tool.
        sum(case fact when 'reads' then value when 'shell_reads' then -value end) as reads,
        max(case when fact = 'edits' then value end) as edits,
        max(case when fact = 'searches' then value end) as searches,
        max(case when fact = 'shell_calls' then value end) as shell_calls,
        max(case when fact = 'shell_errors' then value end) as shell_errors,
        case when reads + edits > 0 then reads / greatest(edits, 1) end as ratio,
        max(case when fact = 'thinking_blocks' then value end) as blocks,
        max(case when fact = 'redacted_thinking_blocks' then value end) as redacted,
        max(case when fact = 'latency_p95_ms' then value end) as p95_ms
    from {{ref "audit_facts"}}
    group by source, session_id
),

signals as (
    select
        source,
        session_id,
        count(case when family = 'frustration' then 1 end) as frustrations,
        count(case when family = 'anti-pattern' then 1 end) as patterns
    from {{ref "audit_signals"}}
    group by source, session_id
)

select
    source,
    session_id,
    rule_version,
    cast(reads as bigint) as read_tool_calls,
    case
        when tools = 0 then 'discussion'
        when 100 * edits > type_pct * tools then 'coding'
        when 100 * searches > type_pct * tools then 'research'
        when 100 * shell_calls > type_pct * tools and shell_errors > 0 then 'debugging'
        when 100 * reads > reading_type_pct * tools then 'research'
        else 'mixed'
    end as session_type,
    case when ratio >= healthy_ratio then 'healthy' when ratio >= degraded_ratio then 'degraded' when ratio >= 0 then 'critical' end
        as read_edit_band,
    coalesce(frustrations, 0) as frustration_signals,
    case when array_contains(sources_with_transcript, source) then coalesce(patterns, 0) end as anti_patterns,
    case when frustrations >= many_signals then many_signals_impact when frustrations >= some_signals then some_signals_impact else 0 end
        as frustration_impact,
    case when patterns >= many_patterns then many_patterns_impact when patterns >= some_patterns then some_patterns_impact else 0 end
        as anti_pattern_impact,
    case when blocks > tolerated_blocks and 100 * redacted > redacted_pct * blocks then redacted_thinking_impact else 0 end
        as redaction_impact,
    base_score,
    base_score + frustration_impact + anti_pattern_impact + redaction_impact as health_score,
    case
        when health_score >= excellent_score then 'excellent'
        when health_score >= good_score then 'good'
        when health_score >= fair_score then 'fair'
        else 'poor'
    end as health_label,
    string_split(nullif(concat_ws(
        ' ',
        case when ratio < healthy_ratio then 'low-read-edit-ratio' end,
        case when frustrations > tolerated_signals then 'frustration' end,
        case when patterns > 0 then 'anti-patterns' end,
        case when redacted > 0 then 'redacted-thinking' end,
        case when p95_ms > slow_ms then 'slow-responses' end
    ), ''), ' ') as findings
from facts
left join signals using (source, session_id)
cross join {{ref "audit_rules"}}
where tools is not null
