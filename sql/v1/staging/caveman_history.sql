/*
description = """
What did caveman's statistics script last record for each session? Snapshots are cumulative, so a session belongs entirely to
the period of its last one."""
grain = "one row per session (session_key); a user's rows without an id form one"
key = ["session_key"]
inherits = ["lake_caveman_history"]
materialized = true

[columns]
session_key = "The session's id, or one name for all of a user's rows that lack it."
*/
select *
from (
    select
        *,
        coalesce(session_id, concat('unnamed ', "user")) as session_key
    from {{ref "lake_caveman_history"}}
    qualify row_number() over (partition by session_key order by occurred_at desc, line desc, snapshot_id) = 1
)
where {{in_period "occurred_at"}} and ({{in_source "source"}} or {{in_source "'claude'"}}) and {{in_model "model"}} and {{in_project "cast(null as varchar)"}}
