/*
description = """
What does rtk's session command report? Its adoption_pct is the share of segments that rtk could filter, whether or not
it did."""
grain = "one row per session, for Claude Code's ten latest with shell calls in the main thread"
key = ["session_id"]
*/
with latest_sessions as (
    select *
    from {{ref "adoption_sessions"}}
    where source = 'claude' and cmds > 0
    order by last_call_at desc, session_id
    limit 10
)

select
    session_id, last_call_at, cmds, rtk, output_bytes,
    eligibility_pct as adoption_pct,
    1e2 * sum(rtk) over () / sum(cmds) over () as average_pct
from latest_sessions
