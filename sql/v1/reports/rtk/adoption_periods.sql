select * from {{ref "adoption"}} order by period_start
