-- The groups of sid-code's /cache, under its column names.
select
    case
        when is_untrusted then 'untrusted'
        when grouping(period) = 0 then 'period'
        when grouping(model) = 0 then 'model'
        else 'total'
    end as section,
    coalesce(period, model) as key,
    count(*) - count(endpoint_host) as without_host,
    count(*) as sessions,
    cast(coalesce(sum(prompt_tokens), 0) as bigint) as prompt,
    cast(coalesce(sum(cache_read_tokens), 0) as bigint) as cache_read,
    sum(cache_read_tokens) / nullif(sum(prompt_tokens), 0) as hit_rate,
    round(coalesce(sum(cost_usd), 0), 10) as cost_usd,
    round(coalesce(sum(savings_usd), 0), 10) as savings_usd
from (select *, {{format_period "day" (literal .Period)}} as period from {{ref "ledger_cache"}})
group by is_untrusted, grouping sets ((period), (model), ())
having not is_untrusted or grouping(period, model) = 3
order by period, cache_read desc, model
