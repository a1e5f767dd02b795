select {{format_period "local_day(occurred_at)" (literal .Period)}} as period, {{compute_break_totals}}
from {{ref "cache_breaks"}}
group by period
having breaks > 0
order by period
