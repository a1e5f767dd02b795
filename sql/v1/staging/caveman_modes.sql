/*
description = """
Which records show which caveman mode was on? It ignores a report's filters, because a change holds until the next one.
installation names the Claude Code directory, on one user's machine, to whose sessions a row without a session applies."""
grain = "one row per logged change or observation of a flag (mode_id)"
key = ["mode_id"]
inherits = ["lake_caveman_modes"]

[columns]
installation = "The user, machine and Claude Code directory whose sessions it can apply to."
*/
select
    *,
    case when session_id is null then concat_ws('|', "user", host, parse_dirpath(file)) end as installation
from {{ref "lake_caveman_modes"}}
