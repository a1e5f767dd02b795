/*
description = """
How much of each window of a plan's limit was used, and what did 1% of it buy? A limit belongs to the whole account, so
filters on models and projects do not apply. Use of the account that is not in the lake lowers usd_per_pct."""
grain = "one row per window with a reading in the period"
key = ["user", "source", "limit_name", "window_minutes", "resets_at"]
inherits = ["lake_rate_limits"]
materialized = true

[columns]
started_at = "When the window opened; null if its length is unknown."
resets_at = "When the window ends."
last_reading_at = "The time of its last reading."
used_pct = "The used share of the limit at the last reading. A rejected request without a logged share counts as 100."
peak_pct = "The highest used share."
is_active = "True if the window is open now."
blocked_at = "When the limit first rejected a request or reached 100%; null if it never did."
blocked_minutes = "The time from blocked_at until the reset."
measured_pct = "The rise from the first reading to the peak, or 100 if only a rejection was logged; null unless usd_per_pct is known."
measured_usd = "The list-price value of the calls during that rise."
usd_per_pct = "measured_usd per point of measured_pct; null for a rise below 5 points, with unpriced calls, or for a limit on only some usage."
*/
-- Shares are logged as whole numbers, so a small rise is mostly rounding error.
with rises as (
    select *, {{list_hours "rise_started_at" "rise_ended_at + interval 1 microsecond"}} as hour
    from {{ref "int_limit_windows"}}
    where limit_name is null and rise_pct >= 5
),

measurements as (
    select r.window_id, r.rise_pct as measured_pct, round(sum(s.cost_usd), 10) as measured_usd
    from {{ref "int_spend"}} as s
    inner join rises as r on r.source = s.source and r.user is not distinct from s.user and r.hour = {{compute_hour "s.occurred_at"}}
    -- A call to another provider does not use the plan.
    where
        s.calls = 1 and s.occurred_at > r.rise_started_at and s.occurred_at <= r.rise_ended_at
        and coalesce(s.provider in ('anthropic', 'openai'), true)
    group by r.window_id, r.rise_pct
    having count(s.cost_usd) = count(*)
)

select
    user, source, limit_name, plan_type, window_minutes, started_at, resets_at, last_reading_at, used_pct, peak_pct,
    is_active, blocked_at,
    (unix_micros(resets_at) - unix_micros(blocked_at)) / 60e6 as blocked_minutes,
    measured_pct, measured_usd,
    round(measured_usd / measured_pct, 10) as usd_per_pct
from {{ref "int_limit_windows"}}
left join measurements using (window_id)
