/*
description = """
The totals of a group of int_adoption_rollup. adoption_pct is a lower bound, because it counts unknown calls as not routed.
cmds, rtk and output_bytes are rtk's own, and exclude subagents as it does."""

[columns]
calls = "The number of shell calls."
routed = "The number of calls that went through rtk."
missed = "The number of calls that rtk's hook can rewrite, but did not."
unknown = "The number of calls that rtk's hook can rewrite, for which no outcome was logged."
ineligible = "The number of calls that rtk's hook cannot rewrite."
adoption_pct = "routed as a percentage of the calls that are not ineligible. It is a lower bound."
cmds = "rtk's own count of commands: the segments of main threads' calls."
rtk = "The number of those commands that match a rule or start with rtk."
eligibility_pct = "rtk as a percentage of cmds."
output_bytes = "The size of the results of main threads' calls."
disabled_calls = "The number of calls that began with RTK_DISABLED."
disabled_pct = "disabled_calls as a percentage of calls."
disabled_warning = "True if disabled_pct is above 10."
*/
cast(sum(calls) as bigint) as calls,
cast(coalesce(sum(calls) filter (status = 'routed'), 0) as bigint) as routed,
cast(coalesce(sum(calls) filter (status = 'missed'), 0) as bigint) as missed,
cast(coalesce(sum(calls) filter (status = 'unknown'), 0) as bigint) as "unknown",
cast(coalesce(sum(calls) filter (status = 'ineligible'), 0) as bigint) as ineligible,
1e2 * routed / nullif(routed + missed + "unknown", 0) as adoption_pct,
cast(coalesce(sum(segments) filter (scope = 'main'), 0) as bigint) as cmds,
cast(coalesce(sum(covered_segments) filter (scope = 'main'), 0) as bigint) as rtk,
1e2 * rtk / nullif(cmds, 0) as eligibility_pct,
cast(sum(result_bytes) filter (scope = 'main') as bigint) as output_bytes,
cast(sum(disabled_calls) as bigint) as disabled_calls,
1e2 * sum(disabled_calls) / sum(calls) as disabled_pct,
disabled_pct > 10 as disabled_warning
