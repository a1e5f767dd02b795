-- The size and use of each tool, each MCP server, and all the tools of a measurement.
select
    measurement_id, min(harness) as harness, mcp_server, tool_name, grouping(mcp_server) = 1 as is_total,
    min(harness_calls) as harness_calls,
    count(*) as tools,
    cast(sum(chars) as bigint) as chars,
    1e2 * sum(chars) / nullif(min(prefix_chars), 0) as prefix_pct,
    cast(sum(calls) as bigint) as calls,
    max(last_called_at) as last_called_at,
    sum(calls) = 0 as never_called,
    cast(sum(case when calls = 0 then 1 when calls > 0 then 0 end) as bigint) as unused_tools,
    cast(sum(case when calls = 0 then chars when calls > 0 then 0 end) as bigint) as unused_chars
from {{ref "prefix_tool_use"}}
group by measurement_id, rollup (mcp_server, tool_name)
order by harness, measurement_id, chars desc, mcp_server, tool_name
