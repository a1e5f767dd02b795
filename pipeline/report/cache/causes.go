package cache

import (
	"cmp"
)

// causeTexts holds the label and the advice for each value of cache_breaks.cause.
var causeTexts = map[string]struct{ label, advice string }{
	"ttl_expiry": {
		"cache expired",
		"Compact or finish a long session before a pause, and start a new one after it; report whatif --cache-ttl 1h shows whether a one-hour cache would cost less.",
	},
	"model":          {"model switched", "Keep one model for a session, and give cheap side questions to a subagent or a session of their own."},
	"client_upgrade": {"client upgraded", "Finish long sessions before upgrading the client, since a new version changes the start of every prompt."},
	"new_prompt": {
		"history changed at a new prompt",
		"The client rewrites the previous turn at each prompt, typically to drop its reasoning. Upgrade the client, or combine short prompts.",
	},
	"client_message":     {"history changed at a client message", "The client rewrote the history when it inserted a skill or command. Load those early in a session."},
	"system_prompt":      {"system prompt changed", "Move text that changes, such as dates and Git status, to the end of the prompt."},
	"tools":              {"tools changed", "Keep the tools in a sorted order, and connect MCP servers before the session starts."},
	"tool_order":         {label: "tools reordered"},
	"cache_policy":       {"cache setting changed", "Choose the cache's scope and lifetime before the session starts."},
	"beta_headers":       {"beta headers changed", "Choose beta features before the session starts."},
	"compact":            {label: "history shortened"},
	"message_history":    {"history rewritten", "Add to the conversation instead of editing or trimming its earlier messages."},
	"prefix_break":       {label: "prompt's start changed"},
	"server_fluctuation": {"provider lost the cache", "Nothing changed on your side; if it continues, try another gateway or the provider itself."},
}

// FormatCause returns the label of a value of cache_breaks.cause.
func FormatCause(cause string) string { return cmp.Or(causeTexts[cause].label, cause) }
