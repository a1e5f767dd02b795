/*
description = """
How do the logged calls of each run compare with its client's latest totals, over all models? A run cannot be checked if
its parent's totals are missing. Its logged calls can be too many only if the totals are more than a lower bound."""
grain = "one row per run of a session's counters that has a snapshot in the period"
*/
select
    source, session_id,
    min(first_snapshot_at) as first_snapshot_at,
    max(last_snapshot_at) as last_snapshot_at,
    bool_or(lacks_parent) as lacks_parent,
    sum(client_tokens) as client_tokens,
    -- A call under a name that the totals do not list is in the row of every model.
    sum(logged_tokens - unlisted_tokens) + max(unlisted_tokens) as logged_tokens,
    sum(unlogged_tokens) as unlogged_tokens,
    bool_or(is_lower_bound) as is_lower_bound
from {{ref "int_latest_client_totals"}}
group by source, session_id, started_at, scope
