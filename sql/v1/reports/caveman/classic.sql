-- The figures of caveman's own lifetime view. It charges the rules to every turn, with caveman
-- on or off, and subtracts input tokens from output tokens.
select
    count(*) as sessions,
    cast(coalesce(sum(output_tokens), 0) as bigint) as output_tokens,
    cast(coalesce(sum(reported_saved_tokens), 0) as bigint) as saved_tokens,
    sum(reported_saved_usd) as saved_usd,
    cast(nullif(sum(turns), 0) as bigint) as overhead_turns,
    cast(nullif(sum(turns * caveman_overhead_tokens), 0) as bigint) as overhead_tokens,
    case
        when sum(turns) > 0 then cast(sum(coalesce(reported_saved_tokens, 0) - turns * caveman_overhead_tokens) as bigint)
    end as net_tokens,
    cast(round(100 * nullif(sum(reported_saved_tokens), 0) / (sum(reported_saved_tokens) + sum(output_tokens))) as bigint)
        as output_reduction_pct
from {{ref "caveman_history"}}
cross join {{ref "assumptions"}}
{{with .SessionID}}where session_id = {{.}}{{end}}
having count(*) > 0
