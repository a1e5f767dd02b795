/*
description = "Which tool schemas did a measured request contain? mcp_server is null unless the name is mcp__SERVER__TOOL."
grain = "one row per tool in a list (tool_id)"
key = ["tool_id"]
inherits = ["lake_prefix_tools"]

[columns]
mcp_server = "The MCP server that the tool belongs to; null for a built-in tool."
*/
select
    *,
    {{extract_mcp_server "tool_name"}} as mcp_server
from {{ref "lake_prefix_tools"}}
