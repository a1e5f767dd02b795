/*
description = """
During which interval did each piece of evidence about caveman's mode apply? A timeline starts with a step from -1, in the
mode that its first evidence implies for the time before."""
grain = "one row per step of a timeline (tier, installation, session_id); session_id is null in a shared one"
materialized = true
*/
with changes as (
    select installation, session_id, unix_micros(occurred_at) as from_us, line, evidence, mode, previous_mode
    from {{ref "caveman_modes"}}
),

flags as (
    select
        *,
        evidence = 'no-flag' or lag(evidence) over (partition by installation order by from_us, mode) = 'no-flag' as changes_presence
    from changes
    where evidence <> 'log'
),

steps as (
    select 'log' as tier, * from changes
    where evidence = 'log'
    union all
    select 'flag', * exclude (changes_presence) from flags
    union all
    -- Uninstalling deletes the flag and logs nothing, so the log alone would leave the mode on forever.
    select 'log', f.* exclude (changes_presence)
    from flags as f
    semi join changes as c on c.installation = f.installation and c.evidence = 'log' and c.from_us <= f.from_us
    where f.changes_presence
),

ordered_steps as (
    select
        *,
        lag(from_us) over timeline is null as is_first,
        lead(from_us, 1, 9223372036854775807) over timeline as until_us
    from steps
    window timeline as (partition by tier, installation, session_id order by from_us, line, mode)
)

select tier, installation, session_id, from_us, until_us, coalesce(line, 0) as priority, mode, evidence <> 'log' as is_flag
from ordered_steps
union all
-- Of two steps with one start, the higher priority wins: the later line, or the first step of the older timeline.
select
    tier, installation, session_id, -1, from_us, -from_us,
    case when evidence = 'no-flag' then 'none' else previous_mode end,
    evidence <> 'log'
from ordered_steps
where is_first
