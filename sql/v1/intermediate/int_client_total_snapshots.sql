/*
description = """
What had each session itself used at each snapshot, according to its client? A fork's counters begin with its parent's,
which are subtracted here. If the parent's snapshot is missing, lacks_parent is true. Totals that are not split by model
have the model_key '*'."""
grain = "one row per snapshot and model (total_id) of the sessions that may have calls in the period"
key = ["total_id"]
materialized = true
*/
with keyed as (
    select t.*, case when t.covers_all_models then '*' else k.model_key end as model_key
    from {{ref "int_client_total_parents"}} as t
    inner join {{ref "int_model_keys"}} as k on k.logged_model is not distinct from t.model
),

-- A snapshot can list one model under several aliases. Those rows differ only in their figures.
totals as materialized (
    select
        min(total_id) as total_id, min(model) as model, model_key,
        source, session_id, logged_session_id, parent_session_id, scope, started_at, occurred_at, snapshot_tokens, order_us,
        from_us, until_us, scan_from, is_ledger_row, is_lower_bound, logged_by_source, omits_side_calls, input_includes_cache,
        cost_is_guess, side_cost_usd, host, user, project, git_branch, client_version, file, line,
        inherits_totals, inherited_session_id, inherited_snapshot_tokens, is_selected, is_increment,
        sum(input_tokens) as input_tokens,
        sum(cache_read_tokens) as cache_read_tokens,
        sum(cache_write_5m_tokens) as cache_write_5m_tokens,
        sum(cache_write_1h_tokens) as cache_write_1h_tokens,
        sum(cache_write_tokens) as cache_write_tokens,
        sum(output_tokens) as output_tokens,
        sum(web_search_requests) as web_search_requests,
        sum(reported_cost_usd) as reported_cost_usd,
        case when covers_all_models then total_id end as unsplit_total_id
    from keyed
    group by all
),

-- The running total at a turn is the sum of the session's increments so far.
turn_sums as (
    select
        total_id,
        sum(input_tokens) over turns as input_tokens,
        sum(cache_read_tokens) over turns as cache_read_tokens,
        sum(cache_write_5m_tokens) over turns as cache_write_5m_tokens,
        sum(cache_write_1h_tokens) over turns as cache_write_1h_tokens,
        sum(cache_write_tokens) over turns as cache_write_tokens,
        sum(output_tokens) over turns as output_tokens,
        sum(web_search_requests) over turns as web_search_requests,
        sum(reported_cost_usd) over turns as reported_cost_usd
    from totals
    where is_increment
    window turns as (partition by source, session_id, model_key order by order_us, total_id rows unbounded preceding)
)

select
    own.* exclude (
        input_tokens, cache_read_tokens, cache_write_5m_tokens, cache_write_1h_tokens, cache_write_tokens, output_tokens,
        web_search_requests, reported_cost_usd
    ),
    session_key(coalesce(own.logged_by_source, own.source), own.session_id) as session_key,
    own.inherits_totals and own.inherited_session_id is null as lacks_parent,
    cast(coalesce(t.input_tokens, own.input_tokens - parent.input_tokens, own.input_tokens) as bigint) as input_tokens,
    cast(coalesce(t.cache_read_tokens, own.cache_read_tokens - parent.cache_read_tokens, own.cache_read_tokens) as bigint) as cache_read_tokens,
    cast(coalesce(t.cache_write_5m_tokens, own.cache_write_5m_tokens - parent.cache_write_5m_tokens, own.cache_write_5m_tokens) as bigint) as cache_write_5m_tokens,
    cast(coalesce(t.cache_write_1h_tokens, own.cache_write_1h_tokens - parent.cache_write_1h_tokens, own.cache_write_1h_tokens) as bigint) as cache_write_1h_tokens,
    cast(coalesce(t.cache_write_tokens, own.cache_write_tokens - parent.cache_write_tokens, own.cache_write_tokens) as bigint) as cache_write_tokens,
    cast(coalesce(t.output_tokens, own.output_tokens - parent.output_tokens, own.output_tokens) as bigint) as output_tokens,
    cast(coalesce(t.web_search_requests, own.web_search_requests - parent.web_search_requests, own.web_search_requests) as bigint) as web_search_requests,
    coalesce(t.reported_cost_usd, own.reported_cost_usd - parent.reported_cost_usd, own.reported_cost_usd) as reported_cost_usd
from totals as own
left join turn_sums as t on t.total_id = own.total_id
left join totals as parent
    on
        parent.source = own.source
        and parent.session_id = own.inherited_session_id
        and parent.started_at = own.started_at
        and parent.snapshot_tokens = own.inherited_snapshot_tokens
        and parent.model_key = own.model_key
where own.is_selected
