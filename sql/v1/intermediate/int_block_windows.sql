/*
description = """
When did each of Claude's five-hour windows open and close? A logged reset time fixes a window, and also the next one if
use resumes within the same hour. Any other window opens at the full hour before the first call that no window contains.
A snapshot of the client's totals opens one too, so that every remainder lies in a window, but the next call closes it:
a snapshot can be hours later than the calls that it reveals. The account has one window at a time, so the model ignores
a report's filters. Minutes and hours count from the Unix epoch."""
grain = "one row per (user, started_at)"
key = ["user", "started_at"]
*/
with recursive activity as materialized (
    select coalesce(user, '') as owner, unix_micros(occurred_at) // 60000000 as minute, bool_or(is_call) as has_call
    from (
        select user, source, occurred_at, true as is_call from {{ref "lake_usage_events"}}
        union all
        select user, source, occurred_at, false from {{ref "lake_client_totals"}}
    )
    where source = 'claude' and occurred_at is not null
    group by all
),

resets as materialized (
    select distinct coalesce(user, '') as owner, unix_micros(resets_at) // 60000000 as minute
    from {{ref "lake_rate_limits"}}
    where source = 'claude' and window_minutes = 300 and limit_name is null and resets_at is not null
),

-- Two accounts of one user can log overlapping windows. The later one is shortened.
reset_bounds as (
    select
        owner, minute,
        greatest(minute - 300, lag(minute) over by_minute) as start_minute,
        least(minute + 300, lead(minute) over by_minute - 300) as next_end_minute
    from resets
    window by_minute as (partition by owner order by minute)
),

fixed_windows as materialized (
    select owner, start_minute, minute as end_minute, true as is_reset_logged from reset_bounds
    union all
    select distinct r.owner, r.minute, r.next_end_minute, false
    from reset_bounds as r
    inner join activity as a on a.owner = r.owner and a.minute // 60 = r.minute // 60 and a.minute >= r.minute and a.has_call
    where r.next_end_minute > r.minute
),

active_hours as (
    select a.owner, a.minute // 60 as hour, bool_or(a.has_call) as has_call, max(f.end_minute) as fixed_end_minute
    from activity as a
    asof left join fixed_windows as f on f.owner = a.owner and a.minute >= f.start_minute
    where coalesce(a.minute >= f.end_minute, true)
    group by all
),

linked as (
    select
        *,
        coalesce(hour - lag(hour) over by_hour >= 5, true) as follows_pause,
        least(
            min(hour) over (by_hour range between 5 following and 8 following),
            case when not has_call then min(case when has_call then hour end) over (by_hour range between 1 following and 4 following) end
        ) as next_opening_hour
    from active_hours
    window by_hour as (partition by owner order by hour)
),

-- A pause of five hours always opens a window, so the recursion only covers the hours between two pauses.
openings as (
    select * from linked where follows_pause
    union all
    select l.*
    from openings as o
    inner join linked as l on l.owner = o.owner and l.hour = o.next_opening_hour and not l.follows_pause
),

windows as (
    select * from fixed_windows
    union all
    select owner, greatest(60 * hour, fixed_end_minute), 60 * hour + 300, false from openings
)

select
    nullif(owner, '') as user,
    timestamp_micros(60000000 * start_minute) as started_at,
    timestamp_micros(60000000 * least(end_minute, lead(start_minute) over (partition by owner order by start_minute))) as ends_at,
    is_reset_logged
from windows
