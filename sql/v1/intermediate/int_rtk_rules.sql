/*
description = "Which commands can rtk filter? pattern matches, with like, a segment's outline followed by a space."
grain = "one row per combination of launcher, command and subcommand in a line of data/rtk_commands.csv"
*/
with commands as (
    select *, unnest(string_split(command, '|')) as program from {{ref "data_rtk_commands"}}
),

subcommands as (
    select *, unnest(coalesce(string_split(subcommands, '|'), [null])) as subcommand from commands
),

combinations as (
    select *, unnest(list_append(string_split(launchers, '|'), null)) as launcher from subcommands
)

select
    line,
    concat_ws(' ', program, subcommand) as command,
    replace(concat_ws(' ', launcher, program, subcommand), '*', '%')
    || case when "match" = 'argument' then ' _%' else ' %' end as pattern,
    rtk_equivalent,
    pipeline_stage,
    cast(estimated_savings_pct as bigint) as estimated_savings_pct
from combinations
