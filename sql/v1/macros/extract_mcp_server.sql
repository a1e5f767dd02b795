/*
description = "The server in a tool name of the form mcp__SERVER__TOOL, or null."
parameters = ["tool_name"]
*/
nullif(regexp_extract({{.tool_name}}, '^mcp__(.+?)(__|$)', 1), '')
