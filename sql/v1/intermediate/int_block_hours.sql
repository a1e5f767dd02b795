/*
description = "Which hours does each of Claude's five-hour windows overlap?"
grain = "one row per window and hour"
key = ["user", "started_at", "hour"]
materialized = true
*/
select *, {{list_hours "started_at" "ends_at"}} as hour
from {{ref "int_block_windows"}}
