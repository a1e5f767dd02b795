/*
description = "Which cache breaks did the clients log themselves? They name no project, so a project filter leaves none."
grain = "one row per break (break_id)"
key = ["break_id"]
inherits = ["lake_logged_breaks"]
*/
select *
from {{ref "lake_logged_breaks"}}
where {{in_period "occurred_at"}} and {{in_source "source"}} and {{in_model "model"}} and {{in_project "cast(null as string)"}}
