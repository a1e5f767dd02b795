/*
description = "Sums the rows of int_client_total_runs in the relation runs by source."
parameters = ["runs"]

[columns]
source = "The agent that logged the totals."
sessions_checked = "The sessions whose totals were compared with their logged calls."
sessions_lacking_parent = "The forks that cannot be checked, because their parent's totals are missing."
client_tokens = "The billing tokens in the clients' totals."
logged_tokens = "The billing tokens of the logged calls that those totals cover."
unlogged_tokens = "The billing tokens that spend adds as remainders."
logged_pct = "logged_tokens as a share of client_tokens."
excess_tokens = "The tokens by which logged calls exceed their own session's total, summed over sessions."
excess_pct = "excess_tokens as a share of client_tokens."
logs_exceed_totals = "True if excess_pct is above 5, which suggests that some calls are counted twice."
*/
with sums as (
    select
        source,
        count(distinct case when not lacks_parent then session_id end) as sessions_checked,
        count(distinct case when lacks_parent then session_id end) as sessions_lacking_parent,
        cast(sum(case when not lacks_parent then client_tokens end) as bigint) as client_tokens,
        cast(sum(case when not lacks_parent then logged_tokens end) as bigint) as logged_tokens,
        cast(sum(case when not lacks_parent then unlogged_tokens end) as bigint) as unlogged_tokens,
        cast(sum(case when lacks_parent or is_lower_bound then 0 else greatest(0, logged_tokens - client_tokens) end) as bigint)
            as excess_tokens
    from {{.runs}}
    group by source
)

select
    source, sessions_checked, sessions_lacking_parent, client_tokens, logged_tokens, unlogged_tokens,
    1e2 * logged_tokens / nullif(client_tokens, 0) as logged_pct,
    excess_tokens,
    1e2 * excess_tokens / nullif(client_tokens, 0) as excess_pct,
    coalesce(excess_pct > 5, false) as logs_exceed_totals
from sums
