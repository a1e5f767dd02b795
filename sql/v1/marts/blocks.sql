/*
description = """
What was used in each of Claude's five-hour windows, and how fast? The windows add up to Claude Code's dated spend.
Under a filter, only the calls that match it count. The burn rate runs from the first call to the last, or to now in the
open window, and is null for less than a minute. Use outside Claude Code also opens windows, but is not logged."""
grain = "one row per (user, started_at)"
key = ["user", "started_at"]
inherits = ["spend", "compute_spend_metrics"]

[columns]
started_at = "When the window opened."
ends_at = "When it closes: five hours later, unless a neighboring window shortens it."
is_reset_logged = "True if Claude Code logged ends_at; otherwise it is inferred from the times of the calls."
first_call_at = "The time of its first call."
last_call_at = "The time of its last call."
models = "The models used, separated by commas."
is_active = "True if the window is open now."
minutes_left = "The time until the open window closes."
tokens_per_minute = "The burn rate in billing tokens."
usd_per_hour = "The burn rate in dollars."
projected_tokens = "The open window's tokens at its end, at that rate."
projected_usd = "The open window's cost at its end, at that rate."
*/
with totals as (
    select
        h.user, h.started_at,
        min(occurred_at) as first_call_at,
        max(occurred_at) as last_call_at,
        array_to_string(array_sort(array_agg(distinct model_name)), ', ') as models,
        {{compute_spend_metrics}},
        h.ends_at, h.is_reset_logged
    from {{ref "spend"}} as s
    inner join {{ref "int_block_hours"}} as h on h.user is not distinct from s.user and h.hour = {{compute_hour "s.occurred_at"}}
    where s.source = 'claude' and {{is_within "s.occurred_at" "h.started_at" "h.ends_at"}}
    group by h.user, h.started_at, h.ends_at, h.is_reset_logged
),

timed as (
    select
        totals.*,
        {{is_within "now" "started_at" "ends_at"}} as is_active,
        (unix_micros(greatest(last_call_at, case when is_active then now end)) - unix_micros(first_call_at)) / 60e6 as burn_minutes,
        case when is_active then (unix_micros(ends_at) - unix_micros(now)) / 60e6 end as minutes_left
    from totals
    cross join (select now from {{ref "settings"}}) as clock
)

select
    * exclude (burn_minutes),
    case when burn_minutes >= 1 then billing_tokens / burn_minutes end as tokens_per_minute,
    case when burn_minutes >= 1 then round(60 * cost_usd / burn_minutes, 10) end as usd_per_hour,
    cast(billing_tokens + tokens_per_minute * minutes_left as bigint) as projected_tokens,
    round(cost_usd + usd_per_hour * minutes_left / 60, 10) as projected_usd
from timed
