/*
description = "Which files had lines that could not be read?"
grain = "one row per (source, file, reason), whatever the period, because a skipped line has no date"
key = ["source", "file", "reason"]
inherits = ["skipped_records"]
portable = true

[columns]
skipped_lines = "The lines that were skipped for this reason."
first_line = "The number of the first of them."
*/
select source, file, reason, count(*) as skipped_lines, min(line) as first_line
from {{ref "skipped_records"}}
group by source, file, reason
