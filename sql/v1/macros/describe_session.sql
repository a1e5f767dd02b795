/*
description = """
Describes a session, from rows that have a started_at and an ended_at. Spark, unlike DuckDB, would pick a null value."""

[columns]
user = "The member of a team whose export has the session; otherwise null."
project = "The project of the first call."
git_branch = "The branch of the last call."
started_at = "The time of the first call."
ended_at = "The time of the last call."
models = "The models used, with commas between."
*/
min_by(project, case when project is not null then started_at end) as project,
max_by(git_branch, case when git_branch is not null then ended_at end) as git_branch,
min(started_at) as started_at,
max(ended_at) as ended_at,
array_to_string(array_sort(array_agg(distinct model_name)), ', ') as models,
{{compute_spend_metrics}},
min("user") as "user"
