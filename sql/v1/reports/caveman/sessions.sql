select * replace (cast(to_json(output_by_mode) as varchar) as output_by_mode)
from {{ref "overhead_sessions"}}
{{if .SessionID}}where session_id = {{.SessionID}}{{else if .OnlyActive}}where verdict <> 'unused'{{end}}
order by started_at desc, session_id
limit nullif({{.Top}}, 0)
