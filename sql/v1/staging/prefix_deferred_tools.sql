/*
description = """
Which tools did a measured request list by name only? The client loads their schemas on demand, so those are not part of
the prefix. A report's filters do not apply."""
grain = "one row per tool in a breakdown (deferred_tool_id)"
key = ["deferred_tool_id"]
inherits = ["lake_prefix_deferred_tools"]

[columns]
mcp_server = "The MCP server that the tool belongs to; null for a built-in tool."
*/
select *, {{extract_mcp_server "tool_name"}} as mcp_server
from {{ref "lake_prefix_deferred_tools"}}
