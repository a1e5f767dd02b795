select * from {{ref "coverage_totals"}}
