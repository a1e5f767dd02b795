-- The latest breaks or, with .ByCost, the most expensive ones on trusted gateways.
select * replace (array_to_string(causes, ',') as causes)
from {{ref "cache_breaks"}}
{{if .ByCost}}where not is_untrusted{{end}}
order by {{if .ByCost}}cost_usd desc nulls last, lost_tokens desc{{else}}occurred_at desc{{end}}, event_id
limit nullif({{.Top}}, 0)
