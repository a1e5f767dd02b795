/*
description = "How complete is each source?"
grain = "one row per source that has calls, skipped lines or a recent ingest"
key = ["source"]
inherits = ["coverage_calls", "coverage_ingests"]
portable = true

[columns]
source = "The agent or tool that logged it."
skipped_lines = "The lines that could not be read."
has_model_calls = "True if the source logs model calls."
limitations = "What the source's logs cannot show."
*/
with skips as (
    select source, cast(sum(skipped_lines) as bigint) as skipped_lines
    from {{ref "coverage_skips"}}
    group by source
)

select
    source,
    coalesce(c.calls, 0) as calls,
    coalesce(c.copied_calls, 0) as copied_calls,
    c.last_call_at, c.longest_gap_days, c.longest_gap_ended,
    i.last_ingest_at, i.days_since_ingest, i.longest_pause_days, i.longest_pause_ended_at,
    i.files, i.unreadable_files, i.first_failure, i.barren_bytes, i.barren_since,
    coalesce(i.format_may_have_changed, false) as format_may_have_changed,
    coalesce(s.skipped_lines, 0) as skipped_lines,
    coalesce(i.is_stale, false) as is_stale,
    coalesce(i.may_have_expired_logs, false) as may_have_expired_logs,
    coalesce(d.has_model_calls, true) as has_model_calls,
    d.limitations
from {{ref "coverage_calls"}} as c
full join {{ref "coverage_ingests"}} as i using (source)
full join skips as s using (source)
left join {{ref "source_capabilities"}} as d using (source)
