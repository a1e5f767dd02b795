/*
description = "Which lines could not be read, and why?"
grain = "one row per file, line and reason (skip_id)"
key = ["skip_id"]
inherits = ["lake_skipped_records"]
*/
select *
from {{ref "lake_skipped_records"}}
where {{in_source "source"}}
