/*
description = """
Did each shell call go through rtk? A transcript has the command as the model wrote it, so a call that rtk's hook can
rewrite is unknown unless the hook's decision or its output was logged. segments and covered_segments are the counts of
rtk's session command, which ignores whether the hook ran."""
grain = "one row per shell call (source, tool_call_id), including those of subagents"
key = ["source", "tool_call_id"]
inherits = ["tool_calls"]

[columns]
day = "The day, in the report's time zone."
status = "routed, missed, unknown or ineligible."
is_disabled = "True if the command starts with RTK_DISABLED."
segments = "The number of commands that the call chains."
covered_segments = "The number of those commands that match a rule or start with rtk."
supported_command = "The first command that the hook can rewrite, preferring one that rtk shortens."
rtk_equivalent = "The command of rtk that replaces it."
estimated_savings_pct = "The percentage of that command's output that rtk claims to remove."
estimated_saved_fraction = "The fraction of the whole call's output that rtk would remove, if all its commands print equal amounts."
*/
with decisions as (
    select
        tool_call_id,
        bool_or(decision in ('allow', 'ask')) as is_rewritten,
        bool_or(decision in ('deny', 'defer')) as is_declined
    from {{ref "lake_rtk_decisions"}}
    group by tool_call_id
)

select
    tool_call_id, source, occurred_at, host, user, session_id, scope, agent_id, project,
    program, subcommand, command_segments, hook_segments, result_bytes,
    local_day(occurred_at) as day,
    case
        when is_rewritten or rewritten_to_rtk or chain.invokes_rtk or hook.invokes_rtk then 'routed'
        when hook.is_supported is not true then 'ineligible'
        when is_declined or not rewritten_to_rtk or hook.is_all_disabled then 'missed'
        else 'unknown'
    end as status,
    coalesce(chain.starts_disabled, false) as is_disabled,
    coalesce(chain.segments, 0) as segments,
    coalesce(chain.covered_segments, 0) as covered_segments,
    hook.first_rule.command as supported_command,
    hook.first_rule.rtk_equivalent as rtk_equivalent,
    hook.first_rule.pct as estimated_savings_pct,
    hook.estimated_saved_fraction
from {{ref "tool_calls"}}
left join {{ref "int_shell_outlines"}} as chain on chain.outline = command_segments
left join {{ref "int_shell_outlines"}} as hook on hook.outline = coalesce(hook_segments, command_segments)
left join decisions using (tool_call_id)
where tool_class = 'shell'
