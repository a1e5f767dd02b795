/*
description = "Which commands does rtk fail to parse, and does it run them anyway?"
grain = "one row per command, and one with is_total for all of them"
key = ["is_total", "command"]
portable = true

[columns]
command = "The program and its known subcommand; null in the total."
is_total = "True for the row that sums all commands."
failures = "The number of command lines that rtk could not parse."
recovery_rate = "The percentage of them that rtk then ran unfiltered."
*/
with commands as (
    select concat_ws(' ', program, subcommand) as command, count(*) as failures, sum(cast(recovered as int)) as recovered
    from {{ref "rtk_failures"}}
    group by concat_ws(' ', program, subcommand)
)

select command, is_total, cast(failures as bigint) as failures, 1e2 * recovered / nullif(failures, 0) as recovery_rate
from (
    select command, false as is_total, failures, recovered from commands
    -- Spark's rollup returns no total for an empty input.
    union all
    select null, true, coalesce(sum(failures), 0), sum(recovered) from commands
) as commands_and_total
