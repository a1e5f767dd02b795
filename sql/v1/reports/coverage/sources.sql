select * from {{ref "coverage_sources"}} order by source
