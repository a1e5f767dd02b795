/*
description = """
Repeats each row of the relation days once per period that it lies in: its day, its week from Monday, its month, and the
total, whose period_start is null."""
parameters = ["days"]

[columns]
period_kind = "day, week, month or total. Filter on it before summing."
period_start = "The period's first day; null for the total."
label = "The period's name: a day, a week's Monday, or a month as in 2026-09."
*/
select
    days.*,
    period_kind,
    case period_kind
        when 'day' then day
        when 'week' then cast(date_trunc('week', day) as date)
        when 'month' then cast(date_trunc('month', day) as date)
    end as period_start
from {{.days}} as days
cross join (values ('day'), ('week'), ('month'), ('total')) as kinds (period_kind)
