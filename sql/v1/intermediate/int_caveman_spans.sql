/*
description = """
Which caveman mode was in effect during each part of a session, and on what evidence? mode is none when off and null when
unknown. It has the Claude Code sessions for which there is any evidence. The mode log decides where it has rows for the
session or for all; otherwise the session's own flag, otherwise the shared one."""
grain = "one row per (session_id, from_us)"
key = ["session_id", "from_us"]
materialized = true
*/
with sessions as (
    select
        session_id,
        -- A transcript is CONFIG_DIR/projects/PROJECT/SESSION.jsonl.
        concat_ws('|', min("user"), min(host), parse_dirpath(parse_dirpath(parse_dirpath(min(file))))) as installation,
        coalesce(unix_micros(min(occurred_at)), 9223372036854775806) as first_us,
        coalesce(unix_micros(max(occurred_at)), first_us) as last_us
    from {{ref "lake_usage_events"}}
    where source = 'claude' and scope = 'main' and {{in_period "occurred_at"}}
    group by session_id
),

candidates as (
    select s.* exclude (installation), t.* exclude (installation, session_id), true as is_own
    from sessions as s
    inner join {{ref "int_caveman_timelines"}} as t on t.session_id = s.session_id and t.from_us <= s.last_us and t.until_us > s.first_us
    union all
    select s.* exclude (installation), t.* exclude (installation, session_id), false as is_own
    from sessions as s
    inner join {{ref "int_caveman_timelines"}} as t on t.installation = s.installation and t.from_us <= s.last_us and t.until_us > s.first_us
),

selected_tiers as (
    select
        session_id,
        first_us,
        last_us,
        case
            when bool_or(tier = 'log' and (is_own or from_us >= 0 and not is_flag)) then 'log'
            when bool_or(tier = 'flag' and is_own and from_us >= 0) then 'flag'
            when bool_or(tier = 'log' and from_us >= 0) then 'log'
            -- Before the log begins, an observed flag is better evidence than the log's first row.
            when bool_or(tier = 'flag' and from_us >= 0 and mode <> 'none') then 'flag'
            when bool_or(tier = 'log') then 'log'
            else 'flag'
        end as tier
    from candidates
    group by session_id, first_us, last_us
),

-- Each timeline covers all time, so the overlaps of a session's own steps with the shared ones do too.
spans as (
    select
        c.*,
        greatest(own.from_us, shared.from_us) as from_us,
        least(own.until_us, shared.until_us) as until_us,
        case
            when own.priority is null then shared.mode
            -- Another window's flag does not apply to a session that has evidence of its own.
            when shared.priority is null or shared.is_flag then own.mode
            when (shared.from_us, shared.priority) > (own.from_us, own.priority) then shared.mode
            else own.mode
        end as mode
    from selected_tiers as c
    left join candidates as own on own.is_own and own.session_id = c.session_id and own.tier = c.tier
    left join candidates as shared
        on not shared.is_own and shared.session_id = c.session_id and shared.tier = c.tier and (c.tier = 'log' or own.priority is null)
)

select
    session_id,
    case
        when tier = 'log' then 'log'
        when mode is not null and from_us <= first_us and until_us > last_us then 'whole-session'
        else 'flag-mtime'
    end as basis,
    mode,
    first_us,
    from_us,
    until_us
from spans
where from_us < until_us
