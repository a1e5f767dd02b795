select * from {{ref "coverage_skips"}} order by skipped_lines desc, file, reason
