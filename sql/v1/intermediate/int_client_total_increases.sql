/*
description = """
What did each snapshot reveal beyond the logged calls and the earlier snapshots? Where logged calls have no price, the
new cost is divided by weight between those calls (allocated_usd) and the new tokens (remainder_usd)."""
grain = "one row per snapshot and model (total_id) that exceeds the logged calls"
key = ["total_id"]
materialized = true
*/
with gaps as (
    -- If every token is logged and priced, a total over all models differs only by its rates.
    select
        *,
        case
            when
                model_key <> '*' or unpriced_calls > 0
                or greatest(input_gap, cache_read_gap, cache_write_gap, output_gap) > 0 then cost_gap_usd
        end as unexplained_usd
    from {{ref "int_client_total_differences"}}
    -- Most snapshots reveal nothing, and cannot affect a later one.
    where
        not lacks_parent
        and (
            greatest(
                input_gap, cache_read_gap, cache_write_5m_gap, cache_write_1h_gap, cache_write_gap, output_gap, web_search_gap
            ) > 0
            or round(cost_gap_usd, 10) > 0 or cost_is_guess
        )
),

increases as (
    select
        *,
        greatest(0, input_gap - greatest(0, max(input_gap) over earlier)) as new_input,
        greatest(0, cache_read_gap - greatest(0, max(cache_read_gap) over earlier)) as new_cache_read,
        greatest(0, cache_write_5m_gap - greatest(0, max(cache_write_5m_gap) over earlier)) as new_write_5m,
        greatest(0, cache_write_1h_gap - greatest(0, max(cache_write_1h_gap) over earlier)) as new_write_1h,
        greatest(0, cache_write_gap - greatest(0, max(cache_write_gap) over earlier)) as new_write,
        greatest(0, output_gap - greatest(0, max(output_gap) over earlier)) as new_output,
        greatest(0, web_search_gap - greatest(0, max(web_search_gap) over earlier)) as new_searches,
        greatest(0, end_weight - greatest(start_weight, max(end_weight) over earlier)) as new_call_weight,
        -- A cost at a fallback price remains in every later total.
        case
            when not coalesce(bool_or(cost_is_guess) over earlier, false)
                then round(unexplained_usd - greatest(0, max(unexplained_usd) over earlier), 10)
        end as new_cost_usd
    from gaps
    window earlier as (
        partition by source, session_id, started_at, scope, model_key order by order_us, snapshot_tokens, occurred_at, total_id
        rows between unbounded preceding and 1 preceding
    )
),

-- A cost that comes with neither new calls nor new tokens belongs to the calls of the previous snapshot.
allocated as (
    select
        *,
        case
            when end_weight > start_weight and new_cost_usd > 0 then new_cost_usd * coalesce(
                new_call_weight / nullif(new_call_weight + {{compute_token_weight "new_input" "new_cache_read" "new_write" "new_output"}}, 0), 1
            )
            else 0
        end as allocated_usd
    from increases
)

select
    total_id, source, occurred_at, host, user, session_id, session_key, parent_session_id, scope, project, git_branch,
    client_version, model, model_key, file, line,
    new_input, new_cache_read, new_write_5m, new_write_1h, new_write, new_output, new_searches,
    start_weight, end_weight, allocated_usd,
    case when new_cost_usd > 0 then round(new_cost_usd - allocated_usd, 10) when new_cost_usd <= 0 and client_cost_usd > 0 then 0 end
        as remainder_usd
from allocated
