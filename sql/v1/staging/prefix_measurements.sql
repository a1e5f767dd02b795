/*
description = """
What did `ingest measure` or subagent-tax measure? A report's filters do not apply. If captures were ingested before
their report existed, only the report's row is kept."""
grain = "one row per harness per run (measurement_id)"
key = ["measurement_id"]
inherits = ["lake_prefix_measurements"]
*/
select *
from {{ref "lake_prefix_measurements"}}
qualify has_report or not bool_or(has_report) over (partition by harness, captured_at)
