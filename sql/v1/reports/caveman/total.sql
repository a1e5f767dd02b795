-- The totals, and how many responses the estimate covers. The rules of the others are a cost without a saving.
select
    count(distinct session_key) as sessions,
    count(distinct session_key) filter (is_active) as active_sessions,
    count(distinct session_key) filter (basis = 'history') as history_sessions,
    cast(sum(responses) filter (saved_tokens is not null) as bigint) as estimated_responses,
    cast(sum(responses) filter (is_active and saved_tokens is null) as bigint) as unestimated_responses,
    sum(overhead_usd) filter (is_active and saved_tokens is null) as unestimated_overhead_usd,
    -- Where the output count is a lower bound, the estimate of the prose can exceed it.
    1e2 * sum(prose_tokens) filter (is_active)
    / nullif(sum(greatest(output_tokens, prose_tokens)) filter (is_active and prose_tokens is not null), 0) as prose_pct,
    {{compute_overhead_metrics}}
from {{ref "overhead_parts"}}
where true {{with .SessionID}}and session_id = {{.}}{{end}} {{with .FirstDay}}and day >= {{.}}{{end}}
