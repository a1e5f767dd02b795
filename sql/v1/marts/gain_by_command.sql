/*
description = """
On which commands did rtk save the most? Commands are grouped without their arguments, which the lake does not
store."""
grain = "one row per rtk_cmd: a program, its known subcommand, and how it was handled"
key = ["rtk_cmd"]
inherits = ["gain_runs", "compute_gain_metrics"]
portable = true

[columns]
avg_pct = "The unweighted mean of the runs' percentages, as in rtk before 1.0."
*/
select
    {{format_rtk_label}} as rtk_cmd,
    avg(run_pct) as avg_pct,
    {{compute_gain_metrics}}
from {{ref "gain_runs"}}
group by program, subcommand, handling
