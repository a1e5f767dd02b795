/*
description = "Which pull requests were sessions linked to? For their cost, group spend by pull_request."
grain = "one row per session and pull request (link_id)"
key = ["source", "link_id"]
inherits = ["lake_pull_requests"]
*/
select *
from {{ref "lake_pull_requests"}}
where {{in_period "occurred_at"}} and {{in_source "source"}} and {{in_session "session_id"}}
