-- What 1% of each limit bought, by the week of the windows' last readings.
select
    cast(date_trunc('week', local_day(last_reading_at)) as date) as week,
    user, source, plan_type, window_minutes,
    count(*) as window_count,
    sum(measured_pct) as measured_pct,
    round(sum(measured_usd), 10) as measured_usd,
    round(sum(measured_usd) / sum(measured_pct), 10) as usd_per_pct
from {{ref "limit_windows"}}
where usd_per_pct is not null
group by all
order by source, user, window_minutes, week, plan_type
