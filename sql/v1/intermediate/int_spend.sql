/*
description = """
The rows of spend before a report's filters. Remainders, and the shares that calls without a price take of a client's
total, are complete only for the scope's period. Calls and remainders are priced together, because planning price_calls
takes longer than running it."""
grain = "one row per logged call and per remainder, with the columns of priced_calls"
key = ["source", "event_id"]
*/
with calls as (
    select
        e.event_id, source, occurred_at, host, e.user, session_id, parent_session_id, project, git_branch, client_version,
        model, file, line, scope, provenance,
        input_tokens, cache_read_tokens, cache_write_5m_tokens, cache_write_1h_tokens, cache_write_unknown_tokens,
        output_tokens, web_search_requests,
        coalesce(a.allocated_usd, e.reported_cost_usd) as reported_cost_usd,
        false as is_remainder, false as mixes_models, is_sum, output_is_lower_bound, is_refusal,
        refusal_category, reasoning_tokens, peak_prompt_tokens, agent_id, agent_type, provider, service_tier, speed, inference_region,
        skill, mcp_server, effort, entrypoint
    from {{ref "lake_usage_events"}} as e
    left join {{ref "int_allocated_costs"}} as a on a.event_id = e.event_id
    union all
    select
        total_id, source, occurred_at, host, t.user, session_id, parent_session_id, project, git_branch, client_version,
        model, file, line, case when scope = 'auxiliary' then scope else 'unlogged' end, 'derived',
        new_input, new_cache_read,
        -- The counts by lifetime are parts of the total, and cannot exceed it.
        least(new_write_5m, new_write - least(new_write_1h, new_write)),
        least(new_write_1h, new_write),
        greatest(0, new_write - new_write_1h - new_write_5m),
        new_output, new_searches,
        remainder_usd,
        true, model_key = '*', true, false, false,
        null, null, null, null, null, null, null, null, null,
        null, null, null, null
    from {{ref "int_client_total_increases"}} as t
    where new_input + new_cache_read + new_write + new_output + new_searches > 0 or remainder_usd > 0
)

select *
from ({{price_calls "calls" (ref "model_prices")}})
-- A remainder without tokens counts only if its cost is the client's.
where calls = 1 or billing_tokens + web_search_requests > 0 or valuation_mode = 'reported'
