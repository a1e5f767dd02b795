-- The .Top newest windows in order of time, or all of them if .Top is 0.
select *
from (
    select
        *, count(*) over () as block_count,
        {{compute_high_unpriced_pct "sum(unpriced_tokens) over ()" "sum(billing_tokens) over ()"}} as period_unpriced_pct
    from {{ref "blocks"}}
    {{if .OnlyActive}}where is_active{{end}}
    order by started_at desc, user desc
    limit nullif({{.Top}}, 0)
)
order by started_at, user
