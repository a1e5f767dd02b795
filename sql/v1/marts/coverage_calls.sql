/*
description = "On which days did each source log calls? A gap can be a holiday, or logs that were deleted before they were read."
grain = "one row per source with calls"
key = ["source"]
portable = true

[columns]
source = "The agent or tool that logged it."
calls = "The logged calls."
copied_calls = "The calls of which only a fork's copy was read, so that the date may be the fork's."
last_call_at = "The time of the last call."
longest_gap_days = "The longest run of days without a call, between two days with calls."
longest_gap_ended = "The first day with a call after that gap; null if there is no gap."
*/
with call_days as (
    select
        source,
        local_day(occurred_at) as day,
        count(*) as calls,
        sum(case when is_copy then 1 else 0 end) as copied_calls,
        max(occurred_at) as last_call_at
    from {{ref "usage_events"}}
    group by source, local_day(occurred_at)
),

gaps as (
    select *, unix_date(day) - lag(unix_date(day)) over (partition by source order by day) - 1 as gap_days
    from call_days
)

select
    source,
    cast(sum(calls) as bigint) as calls,
    cast(sum(copied_calls) as bigint) as copied_calls,
    max(last_call_at) as last_call_at,
    cast(coalesce(max(gap_days), 0) as bigint) as longest_gap_days,
    max_by(case when gap_days > 0 then day end, gap_days) as longest_gap_ended
from gaps
group by source
