select * from {{ref "sessions_without_usage"}} order by started_at desc, session_id
