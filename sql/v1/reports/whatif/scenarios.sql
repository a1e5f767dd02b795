-- The cost of the selected calls under the requested scenario or, with .IsRanking, under each standard one.
with scenarios as materialized (
    select row_number() over (order by new_model, new_ttl_seconds, compact_at_tokens, only_scope) as scenario_id, *
    from (
        {{- if .IsRanking}}
        -- The latest model of each smaller family, of the brand that was called most.
        select only_scope, max(model) as new_model
        from {{ref "price_names"}}
        inner join (
            values
            ('claude', 'claude-sonnet-%', null), ('claude', 'claude-sonnet-%', 'subagent'), ('claude', 'claude-haiku-%', 'subagent'),
            ('gpt', 'gpt-%-terra', null), ('gpt', 'gpt-%-terra', 'subagent'), ('gemini', 'gemini-%-flash', null)
        ) as families (brand, pattern, only_scope) on model like pattern
        where brand = (select mode(regexp_extract(lower(model), 'claude|gpt|gemini')) from {{ref "usage_events"}})
        group by pattern, only_scope
        union all by name
        select * from (values (null, 300), (null, 3600), ('subagent', 3600)) as lifetimes (only_scope, new_ttl_seconds)
        union all by name
        select unnest([100000, 200000, 400000]) as compact_at_tokens
        {{- else}}
        select
            case when {{.SubagentsOnly}} then 'subagent' end as only_scope,
            nullif({{.Model}}, '') as new_model,
            case {{.CacheTTL}} when '5m' then 300 when '1h' then 3600 end as new_ttl_seconds,
            cast(nullif({{.CompactAtTokens}}, 0) as bigint) as compact_at_tokens
        {{- end}}
    )
),

new_kinds as (
    select
        new_model as model, cast(null as varchar) as provider, cast(null as varchar) as service_tier,
        cast(null as varchar) as speed, cast(null as varchar) as inference_region, false as is_refusal,
        cast(null as varchar) as refusal_category, 0 as output_tokens, timestamp_micros(0) as occurred_at
    from scenarios
    where new_model is not null
),

new_rates as materialized ({{resolve_prices "new_kinds"}}),

rates as (
    select * from new_rates
    union all by name
    select * from {{ref "model_prices"}} anti join new_rates using (kind_key, is_undated)
),

altered as ({{alter_calls "scenarios"}}),

priced as ({{price_calls "altered" "rates"}}),

totals as materialized (
    select scenario_id, sum(columns('_(usd|count)$'))
    from ({{compare_scenario_costs "priced"}})
    group by scenario_id
)

select
    s.new_model as use_model,
    s.only_scope is not null as subagents_only,
    case s.new_ttl_seconds when 300 then '5m' when 3600 then '1h' end as cache_ttl,
    s.compact_at_tokens as compact_at,
    round(b.baseline_usd, 10) as baseline_usd,
    round(b.baseline_usd - coalesce(t.saved_usd, 0), 10) as scenario_usd,
    round(coalesce(t.saved_usd, 0), 10) as saved_usd,
    1e2 * coalesce(t.saved_usd, 0) / nullif(b.baseline_usd, 0) as saved_pct,
    cast(coalesce(b.call_count, 0) as bigint) as calls,
    cast(coalesce(t.changed_call_count, 0) as bigint) as changed_calls,
    cast(greatest(0, b.unpriced_call_count, t.unpriced_call_count) as bigint) as unpriced_calls,
    cast(coalesce(t.compaction_count, 0) as bigint) as compactions,
    s.new_model is not null and s.new_model not in (select logged_model from new_rates where input_rate is not null) as is_unknown_model
from scenarios as s
left join totals as t on t.scenario_id = s.scenario_id
left join totals as b on b.scenario_id = 0
{{if .IsRanking}}where t.changed_call_count > 0{{end}}
order by saved_usd desc, s.scenario_id
