package request

import "regexp"

// section describes a run of lines that belongs to one component.
// Its patterns are matched at the start of each line.
type section struct {
	component Component
	name      string // the part's name unless start or item captures one
	start     *regexp.Regexp
	// end matches the section's last line, and no other section starts before it.
	// If end is nil, the section lasts until the next one starts.
	end *regexp.Regexp
	// item matches the first line of an entry and captures its name.
	item     *regexp.Regexp
	itemKind itemKind
	// inMessagesOnly excludes the system prompt, where start has another meaning.
	inMessagesOnly bool
}

// itemKind determines how the name that a section captures becomes the name of a part.
type itemKind int

const (
	plainItem        itemKind = iota
	filePathItem              // the base name
	deferredToolItem          // the tool's MCP server, if it has one
	mcpServerItem             // ignored unless the request has a tool of that server
)

func compileLinePattern(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)\A(?:` + pattern + `)`)
}

var (
	reminderEndPattern = compileLinePattern(`</system-reminder>`)
	claudeFilePattern  = compileLinePattern(`Contents of (.+?)(?: \([^()\n]*\))?:$`)
	listItemPattern    = compileLinePattern(`- (\S+?)(?:: |$)`)
)

// sections lists the markers of all clients. The first match wins.
var sections = []*section{
	// Claude Code and Qwen Code
	{component: Reminders, start: compileLinePattern(`<system-reminder>`), inMessagesOnly: true},
	{component: Reminders, name: "environment", start: compileLinePattern(`# Environment$`), inMessagesOnly: true},
	{component: Reminders, name: "date", start: compileLinePattern(`Today's date is \d{4}-`), inMessagesOnly: true},
	{component: InstructionFiles, start: claudeFilePattern, item: claudeFilePattern, itemKind: filePathItem, end: reminderEndPattern, inMessagesOnly: true},
	{component: HookContext, start: compileLinePattern(`(\w+)(?::\S+)? hook (?:additional context|success):`)},
	{component: Skills, start: compileLinePattern(`The following skills are available`), item: listItemPattern, inMessagesOnly: true},
	{component: ToolListings, name: "agent_types", start: compileLinePattern(`Available agent types|Agent roster:`), inMessagesOnly: true},
	{
		component: ToolListings, name: "mcp_instructions", start: compileLinePattern(`# MCP Server Instructions$`),
		item: compileLinePattern(`## (.+)$`), itemKind: mcpServerItem,
	},
	{
		component: ToolListings, name: "deferred_tools", start: compileLinePattern(`The following deferred tools|<available-deferred-tools>`),
		item: compileLinePattern(`([\w.-]+)$`), itemKind: deferredToolItem, inMessagesOnly: true,
	},
	{
		component: ToolListings, name: "deferred_tools", start: compileLinePattern(`The following tools are reachable through`),
		item: compileLinePattern(`- "([\w.-]+)"`), itemKind: deferredToolItem, inMessagesOnly: true,
	},

	// Codex
	{component: Skills, start: compileLinePattern(`<skills_instructions>`), item: listItemPattern, end: compileLinePattern(`</skills_instructions>`)},
	{component: InstructionFiles, start: compileLinePattern(`# (AGENTS\.md) instructions`), end: compileLinePattern(`</INSTRUCTIONS>`)},
	{component: Reminders, name: "environment", start: compileLinePattern(`<environment_context>`), end: compileLinePattern(`</environment_context>`), inMessagesOnly: true},

	// Gemini CLI and Qwen Code
	{component: InstructionFiles, start: compileLinePattern(`--- Context from: (.+) ---$`), itemKind: filePathItem, end: compileLinePattern(`--- End of Context from: `)},
	{component: Reminders, name: "environment", start: compileLinePattern(`<session_context>`), inMessagesOnly: true},

	// OpenCode and pi
	{component: InstructionFiles, start: compileLinePattern(`Instructions from: (.+)$`), itemKind: filePathItem},
	{component: InstructionFiles, start: compileLinePattern(`## (.*[/\\](?:AGENTS|CLAUDE)\.md)$`), itemKind: filePathItem},
	{component: Skills, start: compileLinePattern(`(?:The following s|S)kills provide specialized instructions`)},
	{component: SystemPrompt, start: compileLinePattern(`Current date: `)},

	// Copilot CLI
	{component: Reminders, name: "date", start: compileLinePattern(`<current_datetime>`), end: compileLinePattern(`.*</current_datetime>`), inMessagesOnly: true},

	// Every client except Claude Code and Codex
	{
		component: Skills, start: compileLinePattern(`<available_skills>`),
		item: compileLinePattern(` *<skill>\s*<name>\s*([^<\s]+)`), end: compileLinePattern(`</available_skills>`),
	},
}
