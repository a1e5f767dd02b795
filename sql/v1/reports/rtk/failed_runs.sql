select occurred_at as timestamp, concat_ws(' ', program, subcommand) as command, recovered as fallback_succeeded
from {{ref "rtk_failures"}}
order by occurred_at desc, failure_id
limit {{.Limit}}
