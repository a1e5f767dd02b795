select coalesce(mode, 'unattributed') as mode, {{compute_overhead_metrics}}
from {{ref "overhead_parts"}} as parts
{{with .SessionID}}where session_id = {{.}}{{end}}
group by parts.mode
order by bool_or(is_active) desc, output_tokens desc, mode
