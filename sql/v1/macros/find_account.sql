/*
description = "The agent's configuration directory that contains a log file; null if the path does not reveal it."
parameters = ["source", "file"]
*/
nullif(case
    when {{.source}} in ('claude', 'qwen') then regexp_extract({{.file}}, '^(.+)[/\\]projects[/\\]', 1)
    when {{.source}} in ('codex', 'pi', 'sid-code') then regexp_extract({{.file}}, '^(.+)[/\\](archived_)?sessions[/\\]', 1)
    when {{.source}} = 'gemini' then regexp_extract({{.file}}, '^(.+)[/\\]tmp[/\\][^/\\]+[/\\]chats[/\\]', 1)
    when {{.source}} in ('opencode', 'kilo') then regexp_extract({{.file}}, '^(.+)[/\\](storage[/\\]|[^/\\]+\.db$)', 1)
end, '')
