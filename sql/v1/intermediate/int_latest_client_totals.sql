/*
description = """
What is each client's latest count, beside our figures for the same calls? The figures cover the entire run, whatever
the period. A total that is only a lower bound is chosen if the run has no other."""
grain = "one row per run of a session's counters and model, if it has a snapshot in the period"
materialized = true
*/
with ranked as (
    select
        d.*,
        row_number() over (
            partition by d.source, d.session_id, d.started_at, d.scope, d.model_key
            order by d.is_lower_bound, d.order_us desc, d.snapshot_tokens desc, d.total_id
        ) as recency,
        bool_or({{in_period "d.occurred_at"}} and {{in_model "d.model"}} and {{in_project "d.project"}}) over run as is_selected,
        bool_and(d.client_cost_usd is not null) over run as has_client_cost,
        sum(i.new_input + i.new_cache_read + i.new_write + i.new_output) over run as unlogged_tokens,
        min(d.occurred_at) over run as first_snapshot_at,
        max(d.occurred_at) over run as last_snapshot_at
    from {{ref "int_client_total_differences"}} as d
    left join {{ref "int_client_total_increases"}} as i on i.total_id = d.total_id
    window run as (partition by d.source, d.session_id, d.started_at, d.scope, d.model_key)
)

select
    source, session_id, started_at, scope, model_key, lacks_parent, is_lower_bound, client_tokens,
    case when has_client_cost then client_cost_usd end as client_cost_usd,
    logged_tokens, unlisted_tokens, logged_cost_usd, unpriced_calls,
    cast(coalesce(unlogged_tokens, 0) as bigint) as unlogged_tokens, first_snapshot_at, last_snapshot_at
from ranked
where recency = 1 and is_selected
