select
    *, count(*) over () as session_count,
    {{compute_high_unpriced_pct "sum(unpriced_tokens) over ()" "sum(billing_tokens) over ()"}} as period_unpriced_pct
from {{ref "sessions"}}
order by {{if .NewestFirst}}ended_at{{else}}cost_usd{{end}} desc nulls last, session_id
limit nullif({{.Top}}, 0)
