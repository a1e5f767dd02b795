/*
description = """
Which setting carries out an action in each client? An action without a row for the client is not recommended, unless
it has a row for any client, whose source is null."""
grain = "one row per (action, source)"
key = ["action", "source"]
*/
select *
from (
    values
    -- Claude Code compacts about 33,000 tokens before the end of this window.
    ('compact-earlier', 'claude', '~/.claude/settings.json', '"env": {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "200000"}'),
    ('compact-earlier', 'codex', '~/.codex/config.toml', 'model_auto_compact_token_limit = 167000'),
    ('main-cache-5m', 'claude', '~/.claude/settings.json', '"promptCacheTtl": "5m"'),
    ('main-cache-1h', 'claude', '~/.claude/settings.json', '"promptCacheTtl": "1h"'),
    ('subagent-cache-5m', 'claude', '~/.claude/settings.json', '"subagentPromptCacheTtl": "5m"'),
    ('subagent-cache-1h', 'claude', '~/.claude/settings.json', '"subagentPromptCacheTtl": "1h"'),
    ('unused-server', 'claude', null, '/mcp disable'),
    ('install-rtk', 'claude', null, 'rtk init -g'),
    ('large-shell-result', 'claude', '~/.claude/settings.json', '"bashOutputMaxChars": 10000'),
    ('large-shell-result', 'codex', '~/.codex/config.toml', 'tool_output_token_limit = 2500'),
    ('large-shell-result', null, null, 'Keep command output short: use quiet flags, or filter it with grep or tail.'),
    ('large-read', null, null, 'Search first, and read only the line ranges that you need.'),
    ('large-result', null, null, 'Request small pages and narrow queries from tools.'),
    ('repeated-read', null, null, 'Do not read a file again unless it has changed.'),
    ('idle-gap', null, null, '/compact')
) as settings (action, source, setting_file, setting)
