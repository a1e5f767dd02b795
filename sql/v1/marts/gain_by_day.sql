/*
description = "What did rtk save each day?"
grain = "one row per day with runs, in the session's time zone"
key = ["day"]
inherits = ["gain_runs"]
materialized = true
portable = true
*/
-- local_day is slow, so runs are first grouped by quarter hour. Every time zone's days start on one.
with quarter_hours as (
    select
        min(occurred_at) as first_at,
        {{sum_gain_columns}}
    from {{ref "gain_runs"}}
    group by unix_micros(occurred_at) - unix_micros(occurred_at) % 900000000
)

select
    local_day(first_at) as day,
    {{sum_gain_columns}}
from quarter_hours
group by local_day(first_at)
