/*
description = """
What did each run of rtk save? Tokens are rtk's estimates. capped_saved is the headline: it is negative if the output
grew, and excludes the output that the agent would have truncated."""
grain = "one row per run (run_id)"
key = ["run_id"]
inherits = ["rtk_runs", "format_rtk_label"]
portable = true

[columns]
day = "The day, in the report's time zone."
commands = "The number of runs."
saved_tokens = "The figure of rtk before 1.0: raw minus filtered output, and 0 for a run whose output grew."
run_pct = "saved_tokens as a percentage of the raw output."
total_time_ms = "The duration of the commands; 0 if it was not logged."
net_saved = "Raw minus filtered output; negative if the output grew."
capped_input = "The raw output, up to the size at which the agent truncates it (output_cap_tokens)."
capped_saved = "capped_input minus the filtered output up to that size."
oversized = "The number of runs whose raw output exceeded that size."
grew = "The number of runs whose output grew."
zero_token = "The number of runs without raw or filtered output."
*/
with runs as (
    select
        r.*,
        -- A posthook run filters a result that the agent has already truncated.
        case when handling = 'posthook' then greatest(input_tokens, output_tokens) else s.output_cap_tokens end as cap_tokens
    from {{ref "rtk_runs"}} as r
    cross join {{ref "assumptions"}} as s
)

select
    run_id, occurred_at, project, program, subcommand, handling,
    local_day(occurred_at) as day,
    {{format_rtk_label}} as rtk_cmd,
    1 as commands,
    input_tokens,
    output_tokens,
    greatest(input_tokens - output_tokens, 0) as saved_tokens,
    coalesce(1e2 * greatest(input_tokens - output_tokens, 0) / nullif(input_tokens, 0), 0) as run_pct,
    coalesce(exec_time_ms, 0) as total_time_ms,
    input_tokens - output_tokens as net_saved,
    least(input_tokens, cap_tokens) as capped_input,
    least(input_tokens, cap_tokens) - least(output_tokens, cap_tokens) as capped_saved,
    cast(input_tokens > cap_tokens as int) as oversized,
    cast(output_tokens > input_tokens as int) as grew,
    cast(input_tokens = 0 and output_tokens = 0 as int) as zero_token,
    logged_saved_tokens
from runs
