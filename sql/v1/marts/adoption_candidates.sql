/*
description = """
Which commands would save the most if they went through rtk? A chain is listed under its first command that rtk
shortens. The savings rest on rtk's own percentages, and an unknown call may have been filtered already."""
grain = "one row per command that rtk shortens, over the calls that are not known to have been routed"
key = ["command"]
inherits = ["adoption_calls"]

[columns]
command = "A command that rtk shortens."
calls = "The number of its missed and unknown calls."
missed = "The number of its missed calls."
output_bytes = "The size of the results of those calls."
output_usd = "The cost of those results, with their rereads until a compaction."
estimated_saved_tokens = "The tokens that rtk would have removed from them, at four bytes each."
estimated_saved_usd = "The part of output_usd that rtk would have saved."
*/
select
    supported_command as command,
    rtk_equivalent,
    cast(sum(calls) as bigint) as calls,
    cast(coalesce(sum(calls) filter (status = 'missed'), 0) as bigint) as missed,
    cast(sum(result_bytes) as bigint) as output_bytes,
    estimated_savings_pct,
    cast(sum(removable_bytes) / 4 as bigint) as estimated_saved_tokens,
    sum(result_usd) as output_usd,
    sum(removable_usd) as estimated_saved_usd
from {{ref "int_adoption_rollup"}}
where status in ('missed', 'unknown') and estimated_savings_pct > 0
group by supported_command, rtk_equivalent, estimated_savings_pct
