/*
description = "The view lake_TABLE in a scope of one session. Its rows are few, so they are read once."
materialized = true
*/
select * from ({{include "system/read_table" .}}) where {{in_source "source"}} and {{in_session "session_id"}}
