/*
description = "Which thresholds does the audit use? A change of any value is a new rule_version."
grain = "one row"
key = ["rule_version"]
materialized = true

[columns]
rule_version = "The version of the rules."
sources_with_transcript = "The sources that log paths, commands and the sizes of results."
sources_with_events = "The sources that log prompts and tool calls."
sources_with_framework_text = "The sources that log the text which the client adds."
sources_with_response_time = "The sources whose timestamps show how long a response took."
sources_logging_call_last = "The sources that log a call after its tool calls."
longest_wait_ms = "A latency from this value on is a pause, and is not measured."
type_pct = "The share of edits, searches or shell calls above which they determine the session type."
reading_type_pct = "The share of reads above which the session type is research."
healthy_ratio = "The reads per edit from which the band is healthy."
degraded_ratio = "The reads per edit from which the band is degraded."
tolerated_reads = "The reads of one path that raise no signal."
turns_per_tolerated_read = "In a long session, one read of a path is tolerated per this many turns."
loop_calls = "The consecutive calls from which a run is a loop."
medium_loop_calls = "The calls from which a loop has medium severity."
high_loop_calls = "The calls from which a loop has high severity."
parallel_ms = "A tool call that follows another within this time is parallel to it."
rapid_length = "A rapid correction is shorter than this, in UTF-16 code units."
rapid_ms = "A rapid correction follows the previous prompt within this time."
repeated_length = "A repeated instruction is longer than this, in UTF-16 code units."
tolerated_signals = "The frustration signals that raise no finding."
slow_ms = "The P95 response time above which responses are slow."
base_score = "The health score before deductions."
excellent_score = "The lowest score with the label excellent."
good_score = "The lowest score with the label good."
fair_score = "The lowest score with the label fair."
some_signals = "The frustration signals from which some_signals_impact applies."
some_signals_impact = "The smaller deduction for frustration signals."
many_signals = "The frustration signals from which many_signals_impact applies."
many_signals_impact = "The larger deduction for frustration signals."
some_patterns = "The anti-patterns from which some_patterns_impact applies."
some_patterns_impact = "The smaller deduction for anti-patterns."
many_patterns = "The anti-patterns from which many_patterns_impact applies."
many_patterns_impact = "The larger deduction for anti-patterns."
tolerated_blocks = "The thinking blocks up to which redaction causes no deduction."
redacted_pct = "The share of redacted blocks above which redacted_thinking_impact applies."
redacted_thinking_impact = "The deduction for redacted thinking."
large_context_tokens = "The prompt size above which a context is large."
cause_pct = "The share of a session's logged cost from which a cause is listed."
cause_count = "The maximum number of causes that are listed."
large_result_bytes = "The size from which a tool result is large."
advice_usd = "The smallest saving of a recommended action."
advice_pct = "The smallest saving of a recommended action, as a share of the period's cost."
advice_count = "The maximum number of recommended actions."
*/
select
    'experimental-v2.2' as rule_version,

    -- The metrics that each agent's logs record.
    list(source) filter (has_transcript) as sources_with_transcript,
    list(source) filter (has_events) as sources_with_events,
    list(source) filter (has_framework_text) as sources_with_framework_text,
    list(source) filter (has_response_time) as sources_with_response_time,
    list(source) filter (logs_call_last) as sources_logging_call_last,
    3600000 as longest_wait_ms,

    -- Hypotheses.
    30 as type_pct, 50 as reading_type_pct,
    6 as healthy_ratio, 2 as degraded_ratio,
    5 as tolerated_reads, 10 as turns_per_tolerated_read,
    4 as loop_calls, 10 as medium_loop_calls, 30 as high_loop_calls, 1000 as parallel_ms,
    100 as rapid_length, 10000 as rapid_ms, 20 as repeated_length,
    3 as tolerated_signals, 30000 as slow_ms,

    -- The health score.
    80 as base_score, 80 as excellent_score, 60 as good_score, 40 as fair_score,
    3 as some_signals, -8 as some_signals_impact, 6 as many_signals, -15 as many_signals_impact,
    1 as some_patterns, -5 as some_patterns_impact, 4 as many_patterns, -10 as many_patterns_impact,
    5 as tolerated_blocks, 50 as redacted_pct, -10 as redacted_thinking_impact,

    -- Causes, waste and advice.
    200000 as large_context_tokens, 8 as cause_pct, 5 as cause_count, 10000 as large_result_bytes,
    1 as advice_usd, 2 as advice_pct, 3 as advice_count
from {{ref "source_capabilities"}}
