/*
description = """
Prices the rows of the relation calls, which has the columns of usage_events and the flags is_remainder and
mixes_models. prices must have a row for every kind of call in it: pass model_prices for calls as they were logged, or
the result of resolve_prices for calls whose model, provider or modifiers were altered."""
parameters = ["calls", "prices"]
inherits = ["resolve_prices", "fold_projects"]

[columns]
event_id = "The key of the call, or of the snapshot that revealed a remainder."
scope = "main, subagent, auxiliary for side calls, or unlogged for usage that only the client's totals show."
calls = "1 for a logged call, and 0 for an unlogged remainder."
is_sum = "True if the row is the sum of several calls. Every remainder is."
cache_write_tokens = "Input written to a cache of any lifetime."
prompt_tokens = "All input, cached or not."
billing_tokens = "All input and all output."
cost_usd = "The cost at your price, or else at the list price, or else as the client logged it; null if unpriced."
list_cost_usd = "The cost according to the price tables alone; null if they have no rate."
valuation_mode = "The source of cost_usd: estimated-list-price, api-equivalent, reported, free, unbilled or unpriced."
covered_tokens = "The billing tokens whose price is known."
missing_reason = "Why some tokens or searches have no price; null if all have one."
unknown_ttl_margin_usd = "The additional cost if all cache writes of unknown lifetime were one-hour writes."
cache_saved_usd = "The saving compared with sending every token uncached; negative if writes cost more than reads saved."
input_usd = "The part of list_cost_usd for uncached input."
cache_read_usd = "The part of list_cost_usd for cache reads."
cache_write_usd = "The part of list_cost_usd for cache writes."
output_usd = "The part of list_cost_usd for output."
web_search_usd = "The part of list_cost_usd for searches."
price_valid_from = "When the price took effect; null if it always applied."
price_valid_to = "When the price ended; null if it has not."
*/
with amounts as (
    select
        c.event_id, c.source, c.occurred_at, c.host, c.user, c.session_id, c.parent_session_id, c.scope, c.agent_id,
        c.agent_type, coalesce(d.project, c.project) as project, c.project as working_directory, d.repository,
        c.skill, c.mcp_server, c.effort, c.entrypoint,
        c.git_branch, c.client_version, c.model, p.provider, p.canonical_model, p.model_name,
        p.model_key, p.maker, c.provenance, c.input_tokens, c.cache_read_tokens, c.cache_write_5m_tokens,
        c.cache_write_1h_tokens, c.cache_write_unknown_tokens, c.output_tokens, c.reasoning_tokens,
        c.output_is_lower_bound, c.peak_prompt_tokens, c.web_search_requests, c.reported_cost_usd, c.service_tier,
        p.speed, p.inference_region, c.file, c.line, c.is_remainder, c.mixes_models, c.is_sum, p.long_context_threshold,
        p.input_rate, p.cache_read_rate, p.cache_write_5m_rate, p.cache_write_1h_rate, p.output_rate, p.web_search_rate,
        p.tier_multiplier, p.speed_multiplier, p.region_multiplier, p.hours_multiplier, p.input_multiplier,
        p.output_multiplier, p.is_long_context, p.price_origin, p.price_line, p.valid_from, p.valid_to, p.list_mode,
        p.missing_reason as kind_missing_reason, p.prefer_logged_cost,
        c.cache_write_5m_tokens + c.cache_write_1h_tokens + c.cache_write_unknown_tokens as cache_write_tokens,
        c.input_tokens + c.cache_read_tokens + cache_write_tokens + c.output_tokens as billing_tokens,
        -- A write of unknown lifetime costs at least the five-minute rate.
        case when p.floors_writes then c.cache_write_unknown_tokens else 0 end as floored_tokens,
        coalesce(c.input_tokens * p.input_rate, 0) as input_usd,
        coalesce(c.cache_read_tokens * p.cache_read_rate, 0) as cache_read_usd,
        coalesce((c.cache_write_5m_tokens + c.cache_write_unknown_tokens) * p.cache_write_5m_rate, 0)
        + coalesce(c.cache_write_1h_tokens * p.cache_write_1h_rate, 0) as cache_write_usd,
        coalesce(c.output_tokens * p.output_rate, 0) as output_usd,
        coalesce(c.web_search_requests * p.web_search_rate, 0) as web_search_usd,
        case when p.input_rate is null then 0 else c.input_tokens end
        + case when p.cache_read_rate is null then 0 else c.cache_read_tokens end
        + case when p.cache_write_5m_rate is null then 0 else c.cache_write_5m_tokens + c.cache_write_unknown_tokens end
        + case when p.cache_write_1h_rate is null then 0 else c.cache_write_1h_tokens end
        + case when p.output_rate is null then 0 else c.output_tokens end as rated_tokens
    from {{.calls}} as c
    inner join {{.prices}} as p
        on p.kind_key = {{compute_kind_key "c"}} and p.is_undated = (c.occurred_at is null)
    left join {{ref "project_directories"}} as d on d.directory = c.project and d."user" is not distinct from c."user"
    where
        coalesce(c.occurred_at >= p.valid_from, true)
        and coalesce(c.occurred_at < p.valid_to, true)
        -- The size of a sum of calls says nothing about the size of their prompts, so it has the base rates.
        and case
            when c.is_remainder or c.is_sum then 0
            else coalesce(
                c.peak_prompt_tokens,
                c.input_tokens + c.cache_read_tokens + c.cache_write_5m_tokens + c.cache_write_1h_tokens
                + c.cache_write_unknown_tokens
            )
        end between p.min_prompt_tokens and p.max_prompt_tokens
        -- A remainder's time is that of its snapshot, not of its calls. The Unix epoch is weekday 4.
        and p.is_peak = case
            when p.peak_hours_multiplier is null or c.is_remainder then false
            else
                array_contains(p.peak_utc_hours, floor(unix_micros(c.occurred_at) / 36e8) % 24)
                and array_contains(p.peak_utc_weekdays, (floor(unix_micros(c.occurred_at) / 864e8) + 3) % 7 + 1)
        end
),

valued as (
    select
        *,
        rated_tokens > 0 or (billing_tokens = 0 and output_rate is not null) as is_listed,
        -- A remainder's cost of 0 means that the logged calls account for the client's total.
        -- One model's rates do not apply to the tokens of several models, and partial counts understate the bill.
        coalesce(reported_cost_usd > 0 or (is_remainder and reported_cost_usd = 0), false)
        and (prefer_logged_cost or not is_listed or mixes_models or provenance = 'partial') as is_reported,
        case
            when is_listed then input_usd + cache_read_usd + cache_write_usd + output_usd + web_search_usd
        end as list_cost_usd
    from amounts
)

select
    event_id, source, occurred_at, host, user, session_id, parent_session_id, scope, agent_id, agent_type,
    project, git_branch, client_version, model, provider, canonical_model, model_name, model_key, maker, provenance,
    case when is_remainder then 0 else 1 end as calls,
    input_tokens, cache_read_tokens, cache_write_5m_tokens, cache_write_1h_tokens, cache_write_unknown_tokens,
    output_tokens, reasoning_tokens, output_is_lower_bound, peak_prompt_tokens, web_search_requests,
    cache_write_tokens, billing_tokens - output_tokens as prompt_tokens, billing_tokens,
    case when is_reported then reported_cost_usd else list_cost_usd end as cost_usd,
    list_cost_usd,
    reported_cost_usd,
    case when is_reported then 'reported' when is_listed then list_mode else 'unpriced' end as valuation_mode,
    case when is_reported then billing_tokens else rated_tokens - floored_tokens end as covered_tokens,
    case
        when is_reported then null
        when is_listed and rated_tokens - floored_tokens = billing_tokens
            then case when web_search_requests > 0 and web_search_rate is null then 'web-search-price-missing' end
        when kind_missing_reason is not null then kind_missing_reason
        when floored_tokens > 0 then 'cache-write-ttl-unknown'
        when input_tokens > 0 and input_rate is null then 'input-price-missing'
        when output_tokens > 0 and output_rate is null then 'output-price-missing'
        when cache_read_tokens > 0 and cache_read_rate is null then 'cache-read-price-missing'
        when cache_write_5m_tokens > 0 and cache_write_5m_rate is null then 'cache-write-5m-price-missing'
        when cache_write_1h_tokens > 0 and cache_write_1h_rate is null then 'cache-write-1h-price-missing'
        else 'cache-write-price-missing'
    end as missing_reason,
    case
        when is_reported then 0
        else coalesce(floored_tokens * (cache_write_1h_rate - cache_write_5m_rate), 0)
    end as unknown_ttl_margin_usd,
    coalesce(cache_read_tokens * (input_rate - cache_read_rate), 0)
    + coalesce((cache_write_5m_tokens + cache_write_unknown_tokens) * (input_rate - cache_write_5m_rate), 0)
    + coalesce(cache_write_1h_tokens * (input_rate - cache_write_1h_rate), 0) as cache_saved_usd,
    input_usd, cache_read_usd, cache_write_usd, output_usd, web_search_usd,
    input_rate, cache_read_rate, cache_write_5m_rate, cache_write_1h_rate, output_rate, web_search_rate,
    tier_multiplier, speed_multiplier, region_multiplier, hours_multiplier,
    is_long_context, input_multiplier, output_multiplier, service_tier, speed, inference_region,
    price_origin, price_line, valid_from as price_valid_from, valid_to as price_valid_to, file, line,
    long_context_threshold, is_remainder or coalesce(is_sum, false) as is_sum,
    working_directory, repository, skill, mcp_server, effort, entrypoint
from valued
