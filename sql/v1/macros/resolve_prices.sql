/*
description = """
Computes the rates of each kind of call in the relation calls, which has the columns model, provider, service_tier,
speed, inference_region, is_refusal, refusal_category, output_tokens and occurred_at. The result is the argument
prices of price_calls. Each call matches exactly one of its rows."""
parameters = ["calls"]

[columns]
kind_key = "A hash of the model, the provider and the modifiers as logged, and of whether the call is an unbilled refusal."
logged_model = "The model as logged."
logged_provider = "The provider as logged."
service_tier = "The service tier as logged."
speed = "fast if the model's name selects fast mode, and otherwise the speed setting as logged."
inference_region = "The regional Bedrock route in the model's name (in-region if it has none), and otherwise the region as logged."
is_undated = "True for calls without a time, which have no price."
is_peak = "True for the rates of peak hours."
is_long_context = "True if a long-context step applies."
long_context_threshold = "The threshold of the long-context step that applies, in prompt tokens; null if none applies."
min_prompt_tokens = "The smallest prompt that the row applies to."
max_prompt_tokens = "The largest prompt that the row applies to."
valid_from = "When the price took effect; null if it always applied."
valid_to = "When the price ended; null if it has not."
canonical_model = "The model's name in the price table; null if it has no price."
model_key = "One name for all aliases of a model, whether or not it has a price."
maker = "The company that makes the model; null if the model has no price."
model_name = "The model's name in the price table, or else as logged. Group by this column."
provider = "The provider as logged, or else the model's maker."
list_mode = "The valuation_mode of a call that this row prices."
price_origin = "list for the built-in price table, or user for your prices file; null if no price row applies."
price_line = "The line of the price row in that file."
peak_utc_hours = "The UTC hours in which peak rates apply; null if the model has none."
peak_utc_weekdays = "The UTC weekdays on which peak rates apply. Monday is 1."
tier_multiplier = "The multiplier for the service tier; null if it is unknown."
speed_multiplier = "The multiplier for the speed; null if it is unknown."
region_multiplier = "The multiplier for the region; null if it is unknown."
hours_multiplier = "The multiplier for peak hours."
input_multiplier = "The product of all multipliers on the input and cache rates."
output_multiplier = "The product of all multipliers on the output rate."
input_rate = "USD per token of uncached input, including multipliers."
cache_read_rate = "USD per token read from cache, including multipliers."
cache_write_5m_rate = "USD per token written to the five-minute cache, including multipliers."
cache_write_1h_rate = "USD per token written to the one-hour cache, including multipliers."
output_rate = "USD per token of output, including multipliers."
web_search_rate = "USD per search."
floors_writes = "True if the five-minute rate is only a lower bound for a cache write of unknown lifetime."
missing_reason = "Why such a call has no rates at all; null if it has."
prefer_logged_cost = "True if a client's logged cost takes precedence over the price table."
*/
with kinds as (
    select
        {{compute_kind_key "c"}} as kind_key,
        c.occurred_at is null as is_undated,
        first(c.model) as logged_model, first(c.provider) as logged_provider, first(c.service_tier) as service_tier,
        first(c.speed) as logged_speed, first(c.inference_region) as logged_region,
        first({{is_unbilled_refusal "c"}}) as is_unbilled
    from {{.calls}} as c
    group by all
),

-- Table.Resolve in pipeline/prices applies the same patterns to the names in price rows.
parsed as (
    select
        *,
        lower(logged_model) as full_name,
        regexp_extract(full_name, {{pattern "model_name"}}, 4) as extracted_name,
        case when extracted_name like 'claude-%' then replace(extracted_name, '.', '-') else extracted_name end as bare_name
    from kinds
),

-- A name matches if only suffixes follow it, so claude-opus-5 does not match claude-opus-5-5.
-- The full name takes precedence, and then the longest match.
candidates as (
    select
        k.*, n.maker, n.providers, n.default_provider,
        coalesce(n.model, regexp_replace(k.bare_name, {{pattern "date_suffix"}} || '$', ''), '') as model_key,
        coalesce(lower(k.logged_provider), nullif(regexp_extract(k.full_name, {{pattern "model_name"}}, 1), '')) as named_provider,
        -- A price row for the full name already includes the multipliers of its decorations.
        coalesce(n.target, nullif(k.full_name, coalesce(n.name, '')), '') as routed_name,
        n.is_fast or (n.name <> k.full_name and contains(substr(k.bare_name, length(n.name) + 1), '-fast')) as is_fast_name,
        row_number() over (partition by k.kind_key, k.is_undated order by n.name = k.full_name desc, length(n.name) desc) as match_rank
    from parsed as k
    left join {{ref "price_names"}} as n
        on case
            when n.name = k.full_name then true
            when starts_with(k.bare_name, n.name)
                then regexp_replace(substr(k.bare_name, length(n.name) + 1), '^' || {{pattern "model_suffix"}} || '*', '') = ''
            else false
        end
),

periods as (
    select
        m.kind_key, m.is_undated, m.logged_model, m.logged_provider, m.service_tier, m.model_key, m.named_provider,
        m.logged_region, p.valid_from, p.valid_to, p.price_provider, p.price_origin, p.price_line,
        p.input, p.cache_read, p.cache_write_5m, p.cache_write_1h, p.output, p.web_search_per_1000,
        p.batch_multiplier, p.flex_multiplier, p.ultrafast_multiplier, p.fast_multiplier, p.us_region_multiplier,
        p.bedrock_region_multiplier, p.peak_hours_multiplier, p.peak_utc_hours, p.peak_utc_weekdays,
        case when m.providers is not null then m.model_key end as canonical_model,
        case when m.providers is not null then m.maker end as maker,
        case when m.is_fast_name then 'fast' else m.logged_speed end as speed,
        -- Without a route, Bedrock serves a model from the caller's region.
        case
            when regexp_extract(m.routed_name, {{pattern "model_name"}}, 3) <> ''
                then nullif(coalesce(nullif(regexp_extract(m.routed_name, {{pattern "model_name"}}, 2), ''), 'in-region'), 'global')
        end as bedrock_route,
        case
            when m.is_unbilled then 'unbilled'
            -- A user's row for this provider, or for a model without a maker, overrides the zero cost.
            when p.price_origin = 'user' and (p.price_provider = m.named_provider or p.price_provider is null) then null
            when m.model_key like '%:free' and p.price_origin is null then 'free'
            -- Ollama forwards models with the tag cloud to a paid service.
            when m.named_provider in ({{csvValues "local_providers"}}) and m.model_key not like '%cloud' then 'free'
        end as zero_cost_mode
    from candidates as m
    left join {{ref "prices"}} as p
        on
            p.model = m.model_key
            -- A reseller or gateway without a row of its own has the maker's price.
            and p.provider = case
                when m.named_provider <> m.maker and array_contains(m.providers, m.named_provider) then m.named_provider
                else m.default_provider
            end
            and not m.is_undated
    where m.match_rank = 1
),

-- A multiplier is null where the call has a modifier that the table has no rate for.
multipliers as (
    select
        p.*, v.is_peak, s.long_context_threshold, s.next_threshold,
        case
            when coalesce(p.service_tier, 'standard') in ('standard', 'default', 'auto') then 1
            when p.service_tier = 'batch' then p.batch_multiplier
            when p.service_tier = 'flex' then p.flex_multiplier
            when p.service_tier = 'ultrafast' then p.ultrafast_multiplier
            -- Outside Anthropic these tiers are fast mode, which must not count twice.
            when p.service_tier in ('priority', 'fast') and p.maker <> 'anthropic'
                then case when p.speed = 'fast' then 1 else p.fast_multiplier end
        end as tier_multiplier,
        case coalesce(p.speed, 'standard') when 'standard' then 1 when 'fast' then p.fast_multiplier end as speed_multiplier,
        case
            when p.bedrock_route = 'us-gov' then null
            when p.bedrock_route is not null then p.bedrock_region_multiplier
            when coalesce(p.logged_region, 'global') in ('global', 'not_available') then 1
            when p.logged_region = 'us' then p.us_region_multiplier
        end as region_multiplier,
        case when v.is_peak then p.peak_hours_multiplier else 1 end as hours_multiplier,
        coalesce(s.long_input_multiplier, 1) as long_input_multiplier,
        coalesce(s.long_output_multiplier, 1) as long_output_multiplier,
        case when p.zero_cost_mode is not null then 0e0 end as zero_rate
    from periods as p
    left join {{ref "price_steps"}} as s
        on s.price_origin = p.price_origin and s.price_line = p.price_line and p.zero_cost_mode is null
    cross join (values (false), (true)) as v (is_peak)
    where not v.is_peak or p.peak_utc_hours is not null
)

select
    kind_key, logged_model, logged_provider, service_tier, speed, coalesce(bedrock_route, logged_region) as inference_region,
    is_undated, long_context_threshold is not null as is_long_context, is_peak,
    valid_from, valid_to, canonical_model, model_key, maker,
    coalesce(canonical_model, logged_model) as model_name,
    -- One maker's name on another maker's model is the name of a protocol.
    case
        when named_provider in ('anthropic', 'openai', 'google') then coalesce(maker, named_provider)
        else coalesce(named_provider, maker)
    end as provider,
    coalesce(zero_cost_mode, case when named_provider = price_provider then 'estimated-list-price' else 'api-equivalent' end) as list_mode,
    case when zero_rate is null then price_origin end as price_origin,
    case when zero_rate is null then price_line end as price_line,
    long_context_threshold,
    coalesce(cast(floor(long_context_threshold) as bigint) + 1, 0) as min_prompt_tokens,
    coalesce(cast(floor(next_threshold) as bigint), 9223372036854775807) as max_prompt_tokens,
    peak_hours_multiplier, peak_utc_hours, peak_utc_weekdays,
    tier_multiplier, speed_multiplier, region_multiplier, hours_multiplier,
    tier_multiplier * speed_multiplier * region_multiplier * hours_multiplier * long_input_multiplier as input_multiplier,
    tier_multiplier * speed_multiplier * region_multiplier * hours_multiplier * long_output_multiplier as output_multiplier,
    coalesce(zero_rate, input * input_multiplier / 1e6) as input_rate,
    coalesce(zero_rate, cache_read * input_multiplier / 1e6) as cache_read_rate,
    coalesce(zero_rate, cache_write_5m * input_multiplier / 1e6) as cache_write_5m_rate,
    -- Only Anthropic prices cache writes by their lifetime.
    coalesce(zero_rate, cache_write_1h * input_multiplier / 1e6, case when maker <> 'anthropic' then cache_write_5m_rate end)
        as cache_write_1h_rate,
    coalesce(zero_rate, output * output_multiplier / 1e6) as output_rate,
    coalesce(zero_rate, web_search_per_1000 / 1e3) as web_search_rate,
    coalesce(maker = 'anthropic' and zero_rate is null and cache_write_5m_rate is not null, false) as floors_writes,
    case
        when zero_rate is not null then null
        when logged_model is null then 'model-unknown'
        when canonical_model is null then 'model-not-in-catalog'
        when is_undated then 'event-time-unknown'
        when price_origin is null then 'no-exact-provider-model-date-rule'
        when tier_multiplier is null and service_tier = 'batch' then 'batch-price-not-modeled'
        when tier_multiplier is null then 'service-tier-price-not-modeled'
        when speed_multiplier is null then 'speed-price-not-modeled'
        when region_multiplier is null then 'regional-price-not-modeled'
    end as missing_reason,
    s.prefer_logged_cost
from multipliers
cross join {{ref "assumptions"}} as s
