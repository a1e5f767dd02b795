select * exclude (source, session_id, rule_version) from {{ref "audit_verdicts"}}
