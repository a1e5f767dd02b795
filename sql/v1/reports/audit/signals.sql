select * exclude (source, session_id, step) from {{ref "audit_signals"}} order by step, signal
