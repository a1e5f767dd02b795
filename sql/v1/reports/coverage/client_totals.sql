select * from {{ref "coverage_client_totals"}} order by source
