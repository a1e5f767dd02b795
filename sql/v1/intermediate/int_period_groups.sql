/*
description = """
What was spent in each group of the current period, and how did it change from the previous one? A section such as
model has the current period's groups, and 'previous model' the previous period's. The sections week, month and
trend_model cover all of the scope. change_usd is null unless the previous period has a cost; in a previous section
it is set only for a group that the current period lacks."""
grain = "one row per (section, key, detail)"
key = ["section", "key", "detail"]
*/
with memberships as (
    select
        *,
        -- A cost that the client reported cannot be split by kind of token.
        cast(valuation_mode <> 'reported' as int) as is_split,
        unnest(cast(
            [
                ('week', {{format_period "day" "'week'"}}, null), ('month', {{format_period "day" "'month'"}}, null),
                ('trend_model', model_name, null)
            ] || case part
                when 'this' then [
                    ('total', null, null), ('day', cast(day as string), null), ('source', source, null),
                    ('model', model_name, null), ('project', project, null), ('user', "user", null),
                    ('cost_center', cost_center, null), ('scope', scope, null),
                    ('day_model', cast(day as string), model_name), ('missing_reason', missing_reason, model_name)
                ]
                when 'previous' then [
                    ('previous total', null, null), ('previous model', model_name, null), ('previous project', project, null),
                    ('previous user', "user", null), ('previous cost_center', cost_center, null)
                ]
                else []
            end as struct(section varchar, key varchar, detail varchar)[]
        )) as membership
    from (select *, {{find_cost_center "\"user\"" "project"}} as cost_center from {{ref "int_period_rollup"}})
),

groups as (
    select
        membership.section, membership.key, membership.detail,
        {{compute_spend_metrics}},
        count(distinct session_id) as sessions,
        min(day) as first_day,
        cast(sum(lower_bound_calls) as bigint) as lower_bound_calls,
        round(sum(input_usd * is_split), 10) as input_usd,
        round(sum(cache_read_usd * is_split), 10) as cache_read_usd,
        round(sum(cache_write_usd * is_split), 10) as cache_write_usd,
        round(sum(output_usd * is_split), 10) as output_usd,
        round(sum(web_search_usd * is_split), 10) as web_search_usd,
        round(sum(cache_saved_usd), 10) as cache_saved_usd,
        round(sum(unknown_ttl_margin_usd), 10) as unknown_ttl_margin_usd
    from memberships
    where membership.section <> 'missing_reason' or missing_reason is not null
    group by all
),

paired as (
    select
        *,
        max(cost_usd) filter (section = 'total') over () as total_usd,
        max(cost_usd) filter (section = 'previous total') over () as previous_total_usd,
        max(cost_usd) filter (starts_with(section, 'previous ')) over same_group as previous_usd,
        max(calls) filter (starts_with(section, 'previous ')) over same_group as previous_calls,
        count(*) over same_group as period_count
    from groups
    window same_group as (partition by replace(section, 'previous ', ''), key, detail)
)

select
    * exclude (total_usd, previous_total_usd, previous_usd, previous_calls, period_count),
    billing_tokens - covered_tokens as uncovered_tokens,
    case
        when previous_total_usd is null then null
        when section in ('total', 'model', 'project', 'user', 'cost_center') then cost_usd - coalesce(previous_usd, 0)
        when starts_with(section, 'previous ') and period_count = 1 then -coalesce(cost_usd, 0)
    end as change_usd,
    1e2 * (cost_usd / nullif(previous_usd, 0) - 1) as change_pct,
    1e2 * (calls / nullif(previous_calls, 0) - 1) as calls_change_pct,
    1e2 * (cost_usd / nullif(calls, 0) / nullif(previous_usd / nullif(previous_calls, 0), 0) - 1) as cost_per_call_change_pct,
    case
        when not starts_with(section, 'previous ') and section not in ('week', 'month', 'trend_model')
            then round(1e2 * cost_usd / nullif(total_usd, 0), 8)
    end as share_pct,
    round(1e2 * input_usd / nullif(cost_usd, 0), 6) as input_pct,
    round(1e2 * cache_read_usd / nullif(cost_usd, 0), 6) as cache_read_pct,
    round(1e2 * cache_write_usd / nullif(cost_usd, 0), 6) as cache_write_pct,
    round(1e2 * output_usd / nullif(cost_usd, 0), 6) as output_pct,
    round(1e2 * web_search_usd / nullif(cost_usd, 0), 6) as web_search_pct,
    round(1e2 * reported_usd / nullif(cost_usd, 0), 6) as reported_pct
from paired
