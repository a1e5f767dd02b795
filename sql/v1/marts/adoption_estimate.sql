/*
description = """
Is rtk worth installing? The saving applies rtk's own percentages to the measured cost of the output that its hook would
have filtered. It is optimistic, because it assumes that the agent never needs the removed text."""
grain = "one row"

[columns]
first_date = "The first day with a shell call."
last_date = "The last day with a shell call."
spend_usd = "All spend that the filters select."
shell_output_usd = "The cost of all shell output, with its rereads until a compaction; null if none has a price."
candidate_calls = "The number of missed and unknown calls that rtk would shorten."
candidate_output_usd = "The cost of their output."
estimated_saved_tokens = "The tokens that rtk would have removed from it, at four bytes each."
estimated_saved_usd = "The part of candidate_output_usd that rtk would have saved."
estimated_saved_pct = "estimated_saved_usd as a percentage of spend_usd."
verdict = "installed if rtk ran; otherwise install from 2% of spend, skip below that, or unknown without prices."
*/
with shell_calls as (
    select
        min(day) as first_date,
        max(day) as last_date,
        sum(result_usd) as shell_output_usd,
        bool_or(status = 'routed') as has_routed_calls
    from {{ref "int_adoption_rollup"}}
),

candidates as (
    select sum(calls) as calls, sum(output_usd) as output_usd, sum(estimated_saved_tokens) as tokens, sum(estimated_saved_usd) as usd
    from {{ref "adoption_candidates"}}
)

select
    first_date,
    last_date,
    spend_usd,
    shell_output_usd,
    cast(coalesce(c.calls, 0) as bigint) as candidate_calls,
    coalesce(c.output_usd, 0 * shell_output_usd) as candidate_output_usd,
    cast(coalesce(c.tokens, 0) as bigint) as estimated_saved_tokens,
    coalesce(c.usd, 0 * shell_output_usd) as estimated_saved_usd,
    1e2 * estimated_saved_usd / nullif(spend_usd, 0) as estimated_saved_pct,
    case
        when has_routed_calls or exists (select 1 from {{ref "rtk_runs"}}) then 'installed'
        when estimated_saved_pct >= 2 then 'install'
        when estimated_saved_pct < 2 then 'skip'
        else 'unknown'
    end as verdict
from shell_calls
cross join candidates as c
cross join (select sum(cost_usd) as spend_usd from {{ref "spend"}})
