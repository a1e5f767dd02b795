/*
description = "When did Swob try to make a session resumable, and did it work?"
grain = "one row per attempt (attempt_id)"
key = ["attempt_id"]
inherits = ["lake_resume_attempts"]
*/
select *
from {{ref "lake_resume_attempts"}}
where {{in_period "occurred_at"}} and {{in_source "source"}}
