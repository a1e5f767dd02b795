-- The tools that are loaded on demand, per MCP server. schema_chars is null unless every schema was measured.
select
    m.measurement_id, m."user", m.harness, m.variant, t.mcp_server, count(*) as tools,
    case when count(t.schema_chars) = count(*) then cast(sum(t.schema_chars) as bigint) end as schema_chars
from {{ref "prefix_sizes"}} as m
inner join {{ref "prefix_deferred_tools"}} as t on t.breakdown_id = m.breakdown_id
where m.is_latest
group by m.measurement_id, m."user", m.harness, m.variant, t.mcp_server
order by m.harness, m.variant, m.measurement_id, schema_chars desc nulls last, t.mcp_server
