/*
description = """
What was spent in the current period, in the previous one, and before? Spend is priced once, and every query of a
periodic report reads this small table. part is 'this' in the scope's current period and 'previous' in the period that it
is compared with."""
grain = """
one row per day, scope, model, valuation_mode and is_logged; in the two compared periods also per session, project, branch
and missing_reason"""
materialized = true
*/
select
    case
        when {{is_within "occurred_at" (literal scope.Current.Since) (literal scope.Current.Until)}} then 'this'
        when {{is_within "occurred_at" (literal scope.Previous.Since) (literal scope.Previous.Until)}} then 'previous'
    end as part,
    local_day(occurred_at) as day, scope, valuation_mode, model_name, calls = 1 as is_logged,
    case when part is not null then source end as source,
    case when part is not null then session_id end as session_id,
    case when part is not null then project end as project,
    case when part is not null then git_branch end as git_branch,
    case when part is not null then "user" end as "user",
    case when part is not null then missing_reason end as missing_reason,
    min(occurred_at) as started_at,
    max(occurred_at) as ended_at,
    {{sum_spend_columns}},
    count(*) filter (output_is_lower_bound) as lower_bound_calls,
    sum(input_usd) as input_usd,
    sum(cache_read_usd) as cache_read_usd,
    sum(cache_write_usd) as cache_write_usd,
    sum(output_usd) as output_usd,
    sum(web_search_usd) as web_search_usd,
    sum(cache_saved_usd) as cache_saved_usd,
    sum(unknown_ttl_margin_usd) as unknown_ttl_margin_usd
from {{ref "int_spend"}}
where {{is_selected}}
group by all
