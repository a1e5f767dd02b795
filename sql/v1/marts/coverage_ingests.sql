/*
description = """
Is each source being read, and does reading it still yield calls? A few bytes without a call can be a session's closing
lines, so they cause a warning for only a week."""
grain = "one row per source in the log of recent ingests, whatever the period"
key = ["source"]
portable = true

[columns]
source = "The agent or tool."
last_ingest_at = "When the last ingest that found the source finished."
files = "The files that it found."
unreadable_files = "The files that it could not read."
first_failure = "The error for the first of those files."
days_since_ingest = "The days from that ingest until now."
longest_pause_days = "The longest time between two ingests."
longest_pause_ended_at = "When the second of those ingests finished."
barren_bytes = "The bytes that were read after the last ingest that found a call."
barren_since = "When the first of those bytes were read."
format_may_have_changed = "True if those bytes amount to 64 KiB, or if some were read in the last 7 days."
is_stale = "True if no ingest has found the source for more than 7 days."
may_have_expired_logs = "True if more than 30 days lay between two ingests. Claude Code and Gemini CLI delete logs of that age by default."
*/
with runs as (
    select
        *,
        row_number() over (partition by source order by run_number desc) as recency,
        (unix_micros(finished_at) - lag(unix_micros(finished_at)) over (partition by source order by run_number))
        / 864e8 as pause_days,
        source in (select source from {{ref "source_capabilities"}} where has_model_calls)
        and bytes_read > 0
        and run_number > max(case when calls_seen > 0 then run_number else 0 end) over (partition by source) as lacks_calls
    from {{ref "ingest_runs"}}
    where {{in_source "source"}}
),

summed as (
    select
        source,
        max(case when recency = 1 then finished_at end) as last_ingest_at,
        max(case when recency = 1 then files end) as files,
        max(case when recency = 1 then files_failed end) as unreadable_files,
        max(case when recency = 1 then first_failure end) as first_failure,
        max(pause_days) as longest_pause_days,
        max_by(finished_at, pause_days) as longest_pause_ended_at,
        cast(sum(case when lacks_calls then bytes_read else 0 end) as bigint) as barren_bytes,
        min(case when lacks_calls then finished_at end) as barren_since,
        max(case when lacks_calls then unix_micros(finished_at) end) as last_without_calls_us
    from runs
    group by source
)

select
    r.source, r.last_ingest_at, r.files, r.unreadable_files, r.first_failure,
    (unix_micros(s.now) - unix_micros(r.last_ingest_at)) / 864e8 as days_since_ingest,
    r.longest_pause_days, r.longest_pause_ended_at, r.barren_bytes, r.barren_since,
    coalesce(r.barren_bytes >= 65536 or unix_micros(s.now) - r.last_without_calls_us < 7 * 864e8, false) as format_may_have_changed,
    days_since_ingest > 7 as is_stale,
    coalesce(r.longest_pause_days > 30, false) as may_have_expired_logs
from summed as r
cross join {{ref "settings"}} as s
