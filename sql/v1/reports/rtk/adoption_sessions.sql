select * from {{ref "adoption_sessions"}} order by last_call_at desc, source, session_id
