/*
description = """
How did the main thread's context grow, call by call? A compaction has the number of the turn before it, and no size of
its own."""
grain = "one row per call or compaction (source, session_id, step)"
key = ["source", "session_id", "step"]
inherits = ["audit_events"]

[columns]
kind = "call or compaction."
turn = "The number of calls up to and including this row."
growth_tokens = "context_tokens minus that of the previous call."
*/
select
    source, session_id, step, kind, occurred_at,
    count(context_tokens) over thread as turn,
    context_tokens,
    context_tokens - lag(context_tokens ignore nulls) over thread as growth_tokens,
    file, line
from {{ref "audit_events"}}
where kind in ('call', 'compaction')
window thread as (partition by source, session_id order by step)
