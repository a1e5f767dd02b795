-- The total, then the commands that failed most often.
select command, failures as count, recovery_rate
from {{ref "gain_failures"}}
order by is_total desc, failures desc, command
limit 1 + {{.Limit}}
