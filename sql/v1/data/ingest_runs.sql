/*
description = "What each recent ingest did."
grain = "one row per ingest and source"
key = ["run_number"]
materialized = true
*/
{{include "system/read_seed" (seed "ingest_runs")}}
