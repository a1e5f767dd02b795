select * exclude (last_call_at) from {{ref "int_adoption_classic"}} order by last_call_at desc, session_id
