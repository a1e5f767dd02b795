/*
description = """
Which tools did each session call, how often did they fail, and how long did they take? All but subagent_calls is of the
main thread. A tool's time includes any wait for the user's permission. file and line are of its first call."""
grain = "one row per (source, session_id, tool_name)"
key = ["source", "session_id", "tool_name"]
inherits = ["tool_calls"]

[columns]
calls = "The calls in the main thread."
subagent_calls = "The calls in subagents."
errors = "The main thread's calls that failed; null if none has a result."
error_pct = "Their share of the main thread's calls."
mean_ms = "The mean time from a call to its result."
*/
with timed as (
    select
        source, session_id, tool_name, tool_class, occurred_at, file, line,
        scope = 'main' as is_main,
        case when is_main then is_error end as has_failed,
        case when is_main then epoch_ms(result_at) - epoch_ms(occurred_at) end as duration_ms
    from {{ref "tool_calls"}}
)

select
    source,
    session_id,
    tool_name,
    min(tool_class) as tool_class,
    count(case when is_main then 1 end) as calls,
    count(*) - calls as subagent_calls,
    cast(sum(cast(has_failed as int)) as bigint) as errors,
    1e2 * errors / calls as error_pct,
    avg(case when duration_ms >= 0 and duration_ms < r.longest_wait_ms then duration_ms end) as mean_ms,
    arg_min_null(file, (not is_main, occurred_at, line)) as file,
    arg_min_null(line, (not is_main, occurred_at, line)) as line
from timed
cross join {{ref "audit_rules"}} as r
group by source, session_id, tool_name
