/*
description = "Which segments of each outline match a rule of rtk? docs/rtk.md describes the syntax of an outline."
grain = "one row per distinct value of command_segments or hook_segments, so that the rules are matched against few values"
key = ["outline"]
materialized = true

[columns]
estimated_saved_fraction = "The fraction of the output that rtk claims to remove, if all segments print equal amounts."
*/
with outlines as (
    select distinct unnest([command_segments, hook_segments]) as outline from {{ref "tool_calls"}}
),

segments as (
    select outline, unnest(parts) as segment, generate_subscripts(parts, 1) as segment_index
    from (select outline, string_split(outline, '; ') as parts from outlines)
),

commands as (
    select
        segment,
        regexp_replace(segment, '^(\| )?(RTK_DISABLED |env )?| \|$', '', 'g') || ' ' as command_text,
        contains(segment, 'RTK_DISABLED ') as is_disabled
    from (select distinct segment from segments)
),

matches as (
    -- The last matching line wins. A redirected cat, head or tail writes a file.
    select segment, arg_max({ command: command, rtk_equivalent: rtk_equivalent, pct: estimated_savings_pct }, line) as rule
    from commands
    inner join {{ref "int_rtk_rules"}} on left(command_text, 2) = left(pattern, 2) and command_text like pattern
    where
        not (rtk_equivalent = 'rtk read' and ends_with(command_text, '> '))
        and (not starts_with(segment, '| ') or pipeline_stage = 'any')
        and (not ends_with(segment, ' |') or pipeline_stage is not null)
    group by segment
)

select
    outline,
    count(*) as segments,
    count(*) filter (rule is not null or starts_with(segment, 'rtk ')) as covered_segments,
    bool_or(starts_with(command_text, 'rtk ') and not regexp_matches(command_text, '^rtk (proxy |bypass |$)')) as invokes_rtk,
    bool_or(rule is not null) as is_supported,
    bool_and(is_disabled) filter (rule is not null) as is_all_disabled,
    starts_with(outline, 'RTK_DISABLED ') as starts_disabled,
    arg_min(rule, (rule.pct = 0, segment_index)) filter (rule is not null) as first_rule,
    avg(coalesce(rule.pct, 0)) / 100 as estimated_saved_fraction
from segments
inner join commands using (segment)
left join matches using (segment)
group by outline
