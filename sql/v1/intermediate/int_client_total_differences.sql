/*
description = """
By how much did each snapshot of a client's totals exceed the logged calls that it covers? The gaps are cumulative, and
can be negative. A later row of the same ledger entry corrects an earlier one, so it is an upper bound on its gaps."""
grain = "one row per snapshot and model (total_id), without the delegated turns that another source has logged"
key = ["total_id"]
materialized = true
*/
with logged as (
    select
        total_id,
        cast(coalesce(sum(sign * input_tokens), 0) as bigint) as input_tokens,
        cast(coalesce(sum(sign * cache_read_tokens), 0) as bigint) as cache_read_tokens,
        cast(coalesce(sum(sign * cache_write_5m_tokens), 0) as bigint) as cache_write_5m_tokens,
        cast(coalesce(sum(sign * cache_write_1h_tokens), 0) as bigint) as cache_write_1h_tokens,
        cast(coalesce(sum(sign * cache_write_tokens), 0) as bigint) as cache_write_tokens,
        cast(coalesce(sum(sign * output_tokens), 0) as bigint) as output_tokens,
        cast(coalesce(sum(sign * web_search_requests), 0) as bigint) as web_search_requests,
        coalesce(sum(sign * cost_usd), 0) as cost_usd,
        coalesce(sum(sign * side_cost_usd), 0) as side_cost_usd,
        cast(coalesce(sum(sign * unlisted_tokens), 0) as bigint) as unlisted_tokens,
        cast(sum(sign * unpriced_calls) as bigint) as unpriced_calls,
        min(coalesce(cumulative_weight, 0)) as start_weight,
        coalesce(max(cumulative_weight), 0) as end_weight
    from {{ref "int_client_total_timelines"}}
    where sign <> 0
    group by total_id
),

gaps as materialized (
    select
        s.*, l.unlisted_tokens, l.unpriced_calls, l.start_weight, l.end_weight,
        l.input_tokens + l.cache_read_tokens + l.cache_write_tokens + l.output_tokens as logged_tokens,
        l.cost_usd as logged_cost_usd,
        -- A ledger that missed cache reads has counted them as input.
        s.input_tokens - l.input_tokens - case
            when s.input_includes_cache then l.cache_read_tokens + l.cache_write_tokens
            when s.model_key = '*' then greatest(0, l.cache_read_tokens - s.cache_read_tokens)
            else 0
        end as input_gap,
        s.cache_read_tokens - l.cache_read_tokens as cache_read_gap,
        s.cache_write_5m_tokens - l.cache_write_5m_tokens as cache_write_5m_gap,
        s.cache_write_1h_tokens - l.cache_write_1h_tokens as cache_write_1h_gap,
        s.cache_write_tokens - l.cache_write_tokens as cache_write_gap,
        s.output_tokens - l.output_tokens as output_gap,
        s.web_search_requests - l.web_search_requests as web_search_gap,
        -- The client's total includes side calls even where it does not state their cost.
        s.reported_cost_usd - l.cost_usd - greatest(0, l.side_cost_usd - coalesce(s.side_cost_usd, 0)) as cost_gap_usd
    from {{ref "int_client_total_snapshots"}} as s
    inner join logged as l on l.total_id = s.total_id
),

-- The smallest gaps in the same or a later row of a ledger entry. A ledger has no cache lifetimes and no searches.
corrections as (
    select
        total_id,
        min(case when is_ledger_row then input_gap end) over later as max_input_gap,
        min(case when is_ledger_row then cache_read_gap end) over later as max_cache_read_gap,
        min(case when is_ledger_row then cache_write_gap end) over later as max_cache_write_gap,
        min(case when is_ledger_row then output_gap end) over later as max_output_gap,
        min(case when is_ledger_row then cost_gap_usd end) over later as max_cost_gap_usd
    from gaps
    where is_ledger_row or is_lower_bound
    window later as (
        partition by session_key, logged_session_id, scope, model_key
        order by order_us desc, snapshot_tokens desc, total_id desc rows unbounded preceding
    )
)

select
    total_id, source, session_id, session_key, parent_session_id, scope, started_at, occurred_at, order_us, snapshot_tokens,
    model, model_key, host, user, project, git_branch, client_version, file, line, lacks_parent, is_lower_bound, cost_is_guess,
    input_tokens + cache_read_tokens + cache_write_tokens + output_tokens as client_tokens,
    reported_cost_usd as client_cost_usd,
    logged_tokens, logged_cost_usd, unlisted_tokens, unpriced_calls, start_weight, end_weight,
    cache_write_5m_gap, cache_write_1h_gap, web_search_gap,
    least(input_gap, max_input_gap) as input_gap,
    least(cache_read_gap, max_cache_read_gap) as cache_read_gap,
    least(cache_write_gap, max_cache_write_gap) as cache_write_gap,
    least(output_gap, max_output_gap) as output_gap,
    case when max_cost_gap_usd < cost_gap_usd then max_cost_gap_usd else cost_gap_usd end as cost_gap_usd
from gaps
left join corrections using (total_id)
where logged_by_source is null or logged_tokens = 0
