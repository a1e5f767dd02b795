/*
description = """
Does the price table agree with the client's own cost for the same tokens? If it does not, either can be wrong."""
grain = "one row per (source, model, basis); the basis is calls, or session totals"
key = ["source", "model", "basis"]
portable = true

[columns]
source = "The client that logged the cost."
model = "The model_key."
basis = "What was compared: calls, or session totals."
our_usd = "The cost according to the price tables."
client_usd = "The cost according to the client."
difference_pct = "our_usd minus client_usd, as a percentage of client_usd."
disagrees = "True if the difference exceeds 1%."
*/
with remainders as (
    select d.source, d.session_id, d.started_at, d.scope, d.model_key, sum(u.list_cost_usd) as unlogged_list_usd
    from {{ref "unlogged_spend"}} as u
    inner join {{ref "int_client_total_differences"}} as d on d.total_id = u.event_id
    group by all
),

pairs as (
    select source, model_key, 'calls' as basis, list_cost_usd as our_usd, reported_cost_usd as client_usd
    from {{ref "coverage_groups"}}
    where has_both_costs
    union all
    select
        t.source, t.model_key, 'session totals' as basis,
        logged_cost_usd + coalesce(unlogged_list_usd, 0) as our_usd,
        client_cost_usd as client_usd
    from {{ref "int_latest_client_totals"}} as t
    left join remainders as r
        on
            r.source = t.source and r.session_id = t.session_id and r.started_at is not distinct from t.started_at
            and r.scope = t.scope and r.model_key = t.model_key
    where
        not lacks_parent
        and t.model_key <> '*'
        and client_cost_usd > 0
        and client_tokens = logged_tokens + unlogged_tokens
        and unpriced_calls = 0
        and (unlogged_tokens = 0 or unlogged_list_usd is not null)
        and client_tokens > 0
)

select
    source,
    nullif(model_key, '') as model,
    basis,
    round(sum(our_usd), 10) as our_usd,
    round(sum(client_usd), 10) as client_usd,
    round(1e2 * (sum(our_usd) - sum(client_usd)) / sum(client_usd), 6) as difference_pct,
    abs(sum(our_usd) - sum(client_usd)) > 0.01 * sum(client_usd) as disagrees
from pairs
group by source, model_key, basis
