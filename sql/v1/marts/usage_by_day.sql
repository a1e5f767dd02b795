/*
description = "What was used and spent each day? Days are in the session's time zone."
grain = "one row per (day, user, source, model_name, project)"
key = ["day", "user", "source", "model_name", "project"]
inherits = ["spend", "compute_spend_metrics"]
portable = true
*/
select
    day, week, month, user, source, model_name, project,
    {{compute_spend_metrics}}
from {{ref "spend"}}
group by day, week, month, user, source, model_name, project
