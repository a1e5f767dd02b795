/*
description = "The rows of limit_windows without the columns that need prices. A rise lasts from a window's first reading to its peak."
grain = "one row per window with a reading in the period (window_id)"
key = ["window_id"]
materialized = true
*/
-- Readings of one window state reset times that differ by seconds.
with readings as (
    select
        user, source, limit_name, plan_type, window_minutes, occurred_at, resets_at, used_pct, is_blocked,
        coalesce(resets_at > lag(resets_at) over in_order + interval 5 minute, true) as starts_window,
        coalesce(used_pct, case when is_blocked then 100 end) as share_pct
    from {{ref "lake_rate_limits"}}
    where {{in_source "source"}} and occurred_at <= resets_at
    window in_order as (partition by user, source, limit_name, window_minutes order by resets_at, reading_id)
),

numbered as (
    select
        *,
        sum(cast(starts_window as integer)) over (order by user, source, limit_name, window_minutes, resets_at) as window_id
    from readings
)

select
    window_id, user, source, limit_name, window_minutes,
    arg_max(plan_type, occurred_at) as plan_type,
    max(resets_at) - to_minutes(window_minutes) as started_at,
    max(resets_at) as resets_at,
    max(occurred_at) as last_reading_at,
    arg_max(share_pct, occurred_at) as used_pct,
    max(share_pct) as peak_pct,
    min(occurred_at) filter (is_blocked or share_pct >= 100) as blocked_at,
    -- Without a logged share, the rise begins at 0 when the window opens.
    coalesce(min(occurred_at) filter (used_pct is not null), started_at) as rise_started_at,
    first(occurred_at order by share_pct desc nulls last, occurred_at) as rise_ended_at,
    max(share_pct) - coalesce(arg_min(used_pct, occurred_at), 0) as rise_pct,
    now < max(resets_at) as is_active
from numbered
cross join (select now from {{ref "settings"}}) as clock
group by window_id, user, source, limit_name, window_minutes, now
having bool_or({{in_period "occurred_at"}})
