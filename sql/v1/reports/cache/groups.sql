-- Cache use by period, by model and in total, and the total of untrusted gateways.
select
    case
        when is_untrusted then 'untrusted'
        when grouping(period) = 0 then 'period'
        when grouping(model_name) = 0 then 'model'
        else 'total'
    end as section,
    coalesce(period, model_name) as key,
    cast(coalesce(sum(calls), 0) as bigint) as calls,
    cast(coalesce(sum(prompt_tokens), 0) as bigint) as prompt_tokens,
    cast(coalesce(sum(cache_read_tokens), 0) as bigint) as cache_read_tokens,
    cast(coalesce(sum(cache_write_tokens), 0) as bigint) as cache_write_tokens,
    1e2 * sum(cache_read_tokens) / sum(prompt_tokens) as hit_pct,
    round(sum(saved_usd), 10) as saved_usd,
    coalesce(1e2 * sum(priced_tokens) / sum(prompt_tokens), 0) as coverage_pct,
    case when grouping(model_name) = 0 then min(provider) end as provider,
    -- Anthropic's cache is explicit and should nearly always hit; the other providers cache on a best-effort basis.
    case when grouping(model_name) = 0 then if(min(provider) = 'anthropic', 90e0, 80e0) end as good_hit_pct,
    case when grouping(model_name) = 0 then
        case
            when sum(calls) < 5 and sum(unlogged_tokens) < 50000 then 'too few calls'
            when sum(priced_tokens) is null and sum(cache_read_tokens + cache_write_tokens) = 0 then 'no cache'
            when 100 * sum(cache_read_tokens) >= sum(prompt_tokens) * good_hit_pct then 'good'
            when 100 * sum(cache_read_tokens) >= sum(prompt_tokens) * if(min(provider) = 'anthropic', 80, 50) then 'fair'
            else 'low'
        end
    end as verdict
from (select *, {{format_period "day" (literal .Period)}} as period from {{ref "cache_use"}})
group by is_untrusted, grouping sets ((period), (model_name), ())
having not is_untrusted or grouping(period, model_name) = 3
order by grouping(period), period, sum(cache_read_tokens) desc, model_name
