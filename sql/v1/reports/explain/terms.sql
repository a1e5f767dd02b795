-- The terms of the list cost of the explained calls. One row per price group and kind of token.
with terms as (
    select
        price_group,
        unnest([
            (1, 'input', input_tokens, input_rate),
            (2, 'cache_read', cache_read_tokens, cache_read_rate),
            (3, 'cache_write_5m', cache_write_5m_tokens, cache_write_5m_rate),
            (4, 'cache_write_1h', cache_write_1h_tokens, cache_write_1h_rate),
            (5, 'cache_write_unknown', cache_write_unknown_tokens, cache_write_5m_rate),
            (6, 'output', output_tokens, output_rate),
            (7, 'web_search', web_search_requests, case when list_cost_usd is not null then web_search_rate end)
        ]) as term
    from {{ref "explain/calls_with_price_group" .}}
)

select
    price_group,
    term[2] as kind,
    cast(sum(term[3]) as bigint) as quantity,
    round(any_value(term[4]) * case when term[2] = 'web_search' then 1e3 else 1e6 end, 10) as rate_usd,
    round(sum(term[3] * term[4]), 10) as cost_usd
from terms
where term[3] > 0
group by price_group, term[1], term[2]
order by price_group, term[1]
