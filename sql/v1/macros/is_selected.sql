/*
description = "Whether a report's filters select a call or a client total."
*/
{{in_period "occurred_at"}} and {{in_source "source"}} and {{in_model "model"}} and {{in_project "project"}} and {{in_session "session_id"}}
