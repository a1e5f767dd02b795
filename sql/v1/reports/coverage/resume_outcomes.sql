select * from {{ref "resume_outcomes"}} order by attempts desc, outcome, failure_code
