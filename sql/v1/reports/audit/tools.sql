select * exclude (source, session_id) from {{ref "audit_tools"}} order by calls desc, subagent_calls desc, tool_name
