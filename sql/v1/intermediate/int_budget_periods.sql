/*
description = """
Which days does each budget cover? For a session budget they are those days themselves: they pick the sessions, which
count whole."""
grain = "one row per budget and period that touches the days to check, which by default are today"
key = ["budget", "period_start"]
materialized = true
*/
with days as (
    select *, cast(unnest(generate_series(cast(first_day as date), cast(last_day as date), interval 1 day)) as date) as day
    from {{ref "budgets"}}
    where (source is null or {{in_source "source"}}) and ("user" is null or {{in_user "\"user\""}})
),

starts as (
    select distinct
        * exclude (day),
        case period
            when 'day' then day
            when 'week' then cast(date_trunc('week', day) as date)
            when 'month' then cast(date_trunc('month', day) as date)
            else cast(first_day as date)
        end as period_start
    from days
)

select
    * exclude (first_day, last_day),
    case period
        when 'day' then period_start
        when 'week' then period_start + 6
        when 'month' then last_day(period_start)
        else cast(last_day as date)
    end as period_end
from starts
