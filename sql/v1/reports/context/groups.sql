-- The total, and its division by component, by name and by MCP server.
with groups as (
    select
        case grouping(component, name, mcp_server) when 7 then 'total' when 3 then 'component' when 1 then 'part' else 'server' end as level,
        component, name, max(mcp_server) as server, bool_or(is_command) as is_command,
        sum(tokens) as token_sum, sum(cost_usd) as cost_sum
    from {{ref "context_costs"}}
    group by grouping sets ((), (component), (component, name), (mcp_server))
)

select
    level, component, name, server as mcp_server, coalesce(is_command, false) as is_command,
    cast(round(token_sum) as bigint) as tokens,
    1e2 * token_sum / max(token_sum) over () as token_pct,
    round(cost_sum, 10) as cost_usd,
    1e2 * cost_sum / nullif(max(cost_sum) over (), 0) as cost_pct
from groups
where token_sum > 0 and (level <> 'server' or server is not null)
order by cost_usd desc nulls last, tokens desc, component, name, server
