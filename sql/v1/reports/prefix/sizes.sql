select * exclude (is_latest, all_chars, tool_list_id, breakdown_id)
from {{ref "prefix_sizes"}}
{{if not .History}}where is_latest{{end}}
order by status <> 'ok', is_floor, harness, variant, measured_at desc, measurement_id
