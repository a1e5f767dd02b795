/*
description = "The limits and plans of the config file, with the days to check."
grain = "one row per limit or plan"
key = ["budget"]
materialized = true
*/
{{include "system/read_seed" (seed "budgets")}}
