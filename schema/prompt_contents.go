package schema

// ContextParts is the table of what a client adds to prompts besides messages and tool results.
var ContextParts = declareTable[ContextPart]("context_parts", "named part of a prompt that the client added")

// The components of a ContextPart.
const (
	ComponentSystemPrompt     = "system_prompt"
	ComponentToolSchemas      = "tool_schemas"
	ComponentSkills           = "skills"
	ComponentInstructionFiles = "instruction_files"
	ComponentToolListings     = "tool_listings"
	ComponentHookContext      = "hook_context"
	ComponentReminders        = "reminders"
	ComponentUserPrompts      = "user_prompts"
)

// The kinds of ContextPart that are not copied from a log.
const (
	PartListing  = "listing"  // a skill's description, or the names of a server's deferred tools
	PartBody     = "body"     // a loaded skill, or a server's instructions
	PartDeferred = "deferred" // a tool's schema that was loaded on demand
)

// ContextPart holds the size and the name of a text in a prompt, and never the text.
type ContextPart struct {
	ID ID `col:"part_id" share:"rekey" doc:"The key, derived from the record's id and the part's name."`
	Attribution
	PartLabel
	SizeBytes  int64      `col:"size_bytes" max:"1e9" doc:"The size of its text."`
	ImageCount Opt[int64] `col:"image_count" max:"1e6" doc:"The number of images and documents in it; null if it has none."`
	IngestMetadata
}

// Table implements Record.
func (*ContextPart) Table() *Table { return ContextParts }

// PartLabel distinguishes a ContextPart from the other parts of its record.
type PartLabel struct {
	Component string `col:"component" enum:"system_prompt,tool_schemas,skills,instruction_files,tool_listings,hook_context,reminders,user_prompts" doc:"system_prompt, tool_schemas, skills, instruction_files, tool_listings, hook_context, reminders or user_prompts."`
	Name      string `col:"name" share:"context" doc:"The tool, skill, server, file's base name, hook event or type of reminder; caveman for its rules."`
	Kind      string `col:"kind" share:"context" doc:"listing or body for a skill or server, deferred for a schema loaded on demand, an instruction file's type, or a hook's event."`
	MCPServer string `col:"mcp_server" share:"server" doc:"The MCP server that it comes from."`
}

// The tables of prefix measurements, which describe the first request that a coding client sends.
var (
	PrefixMeasurements  = declareTable[PrefixMeasurement]("prefix_measurements", "harness in a measurement run")
	PrefixTools         = declareTable[PrefixTool]("prefix_tools", "tool schema in a measured request")
	PrefixParts         = declareTable[PrefixPart]("prefix_parts", "component and name in a measured request")
	PrefixSubagents     = declareTable[PrefixSubagent]("prefix_subagents", "subagent type in a measurement")
	PrefixDeferredTools = declareTable[PrefixDeferredTool]("prefix_deferred_tools", "tool that a measured request lists without its schema")
)

// PrefixMeasurement describes one harness's primary request. Sizes are the
// UTF-16 length of compact JSON, and null where nothing was measured. Of two
// observations of a pack, the one with fewer differences from its manifest takes precedence.
type PrefixMeasurement struct {
	ID             ID     `col:"measurement_id" share:"plain" doc:"The key, derived from the run's date and the harness."`
	OccurredAt     Time   `col:"occurred_at" doc:"The report's date; without a report, the first capture's."`
	Harness        string `col:"harness" enum:"claude,codex,gemini,opencode,pi,cursor-agent,copilot,qwen" doc:"The client measured; without a report, its directory's name."`
	HarnessVersion string `col:"harness_version" share:"version" doc:"The client's version."`
	Status         string `col:"status" enum:"ok,not installed,unmeasurable,refused,no capture,spawn failed,other" doc:"ok, not installed, unmeasurable, refused, no capture, spawn failed or other."`
	Variant        string `col:"variant" enum:"real config,isolated config (floor),minimal home (floor),isolated home (api-key mode),isolated config,isolated home (4 default tools)" doc:"The configuration measured; every variant except 'real config' is a lower bound."`
	HasReport      bool   `col:"has_report" doc:"False for a directory of captures alone."`
	SizesFrom      string `col:"sizes_from" rank:"3" enum:"captures,report" doc:"captures if recomputed, or report if the captures are missing."`
	PrefixRequest
	ReportedTotalChars Opt[int64]   `col:"reported_total_chars" max:"1e9" doc:"total_chars as the report has it."`
	CountedTokens      Opt[int64]   `col:"counted_tokens" max:"1e9" doc:"The provider's own count of the request; null if not requested."`
	CharsPerToken      Opt[float64] `col:"chars_per_token" max:"1e3" doc:"The ratio that the run used for estimates."`
	Trial              Opt[int64]   `col:"trial" doc:"The trial described: the lower median by total_chars."`
	Trials             Opt[int64]   `col:"trials" doc:"Trials run."`
	TrialChars         string       `col:"trial_chars" share:"counts" doc:"A JSON array of total_chars in each successful trial, ascending."`
	SkippedCaptures    Opt[int64]   `col:"skipped_captures" doc:"Captures of that trial which could not be measured."`
	ManifestChanged    Opt[int64]   `col:"manifest_changed" rank:"1" doc:"Files of the pack that differ from its manifest or are not in it; null without one."`
	ManifestMissing    Opt[int64]   `col:"manifest_missing" rank:"2" doc:"Files in the manifest that are missing."`
	BreakdownID        string       `col:"breakdown_id" share:"id" doc:"Joins to prefix_parts, prefix_subagents and prefix_deferred_tools; null if they have no rows for it."`
	IngestMetadata
}

// Table implements Record.
func (*PrefixMeasurement) Table() *Table { return PrefixMeasurements }

// PrefixRequest is the size of one captured request.
type PrefixRequest struct {
	CapturedAt    Time       `col:"captured_at" doc:"When the request was sent."`
	Protocol      string     `col:"protocol" enum:"anthropic-messages,openai-chat,openai-responses,gemini-generatecontent" doc:"Its wire protocol, such as anthropic-messages."`
	Seq           Opt[int64] `col:"seq" doc:"Its position among the trial's requests."`
	PickRule      string     `col:"pick_rule" enum:"most-tools,largest-body" doc:"Why it is the primary one: most-tools or largest-body."`
	Model         string     `col:"model" share:"model" doc:"The model that it requested."`
	BodyBytes     Opt[int64] `col:"body_bytes" max:"1e9" doc:"Its size on the wire, before redaction."`
	TotalChars    Opt[int64] `col:"total_chars" max:"1e9" doc:"The size of the complete request body."`
	SystemChars   Opt[int64] `col:"system_chars" max:"1e9" doc:"The system prompt."`
	MessagesChars Opt[int64] `col:"messages_chars" max:"1e9" doc:"The other messages."`
	ToolsCount    Opt[int64] `col:"tools_count" max:"1e6" doc:"Tools offered."`
	ToolsChars    Opt[int64] `col:"tools_chars" max:"1e9" doc:"Their schemas."`
	MCPToolsCount Opt[int64] `col:"mcp_tools_count" max:"1e6" doc:"Those from MCP servers; null where the harness's tool names do not identify them."`
	MCPToolsChars Opt[int64] `col:"mcp_tools_chars" max:"1e9" doc:"Their schemas."`
	ToolListID    string     `col:"tool_list_id" share:"id" doc:"Joins to prefix_tools; null if no tool is listed."`
}

// PrefixTool is the name and size of a tool's schema, and never its text.
type PrefixTool struct {
	ID         ID     `col:"tool_id" share:"plain" doc:"The key, derived from the list and the tool's index in it."`
	OccurredAt Time   `col:"occurred_at" doc:"The time of its measurement."`
	ToolListID string `col:"tool_list_id" share:"id" doc:"Joins to prefix_measurements."`
	ToolName   string `col:"tool_name" share:"tool" doc:"The tool's name; ? if it has none."`
	Chars      int64  `col:"chars" max:"1e9" doc:"The size of its schema."`
	IngestMetadata
}

// Table implements Record.
func (*PrefixTool) Table() *Table { return PrefixTools }

// PrefixBreakdown links a row to its measurement.
type PrefixBreakdown struct {
	OccurredAt  Time   `col:"occurred_at" doc:"The time of its measurement."`
	BreakdownID string `col:"breakdown_id" share:"id" doc:"Joins to prefix_measurements."`
}

// PrefixPart is the size of one named part of a measured request, and never its text.
type PrefixPart struct {
	ID ID `col:"part_id" share:"plain" doc:"The key, derived from the breakdown, the agent type and the part's index."`
	PrefixBreakdown
	AgentType string `col:"agent_type" share:"agent" doc:"The subagent type that sent the request; null for the main agent."`
	Component string `col:"component" enum:"system_prompt,tool_schemas,skills,instruction_files,tool_listings,hook_context,reminders,user_prompts" doc:"system_prompt, tool_schemas, skills, instruction_files, tool_listings, hook_context, reminders or user_prompts."`
	Name      string `col:"name" share:"context" doc:"The tool, skill, file base name, MCP server or hook event; null for the rest of the component."`
	Chars     int64  `col:"chars" max:"1e9" doc:"The part's size."`
	IngestMetadata
}

// Table implements Record.
func (*PrefixPart) Table() *Table { return PrefixParts }

// PrefixSubagent is the size of the first request of one subagent type.
type PrefixSubagent struct {
	ID ID `col:"subagent_id" share:"plain" doc:"The key, derived from the breakdown and the agent type."`
	PrefixBreakdown
	AgentType   string     `col:"agent_type" share:"agent" doc:"The subagent type."`
	Model       string     `col:"model" share:"model" doc:"The model that it requested."`
	TotalChars  Opt[int64] `col:"total_chars" max:"1e9" doc:"The size of the complete request body."`
	SystemChars Opt[int64] `col:"system_chars" max:"1e9" doc:"The size of its system prompt."`
	ToolsCount  Opt[int64] `col:"tools_count" max:"1e6" doc:"The number of tool schemas."`
	ToolsChars  Opt[int64] `col:"tools_chars" max:"1e9" doc:"The size of the tool schemas."`
	IngestMetadata
}

// Table implements Record.
func (*PrefixSubagent) Table() *Table { return PrefixSubagents }

// PrefixDeferredTool is a tool of the main agent whose schema is loaded on demand.
type PrefixDeferredTool struct {
	ID ID `col:"deferred_tool_id" share:"plain" doc:"The key, derived from the breakdown and the tool's name."`
	PrefixBreakdown
	ToolName    string     `col:"tool_name" share:"tool" doc:"The tool's name."`
	SchemaChars Opt[int64] `col:"schema_chars" max:"1e9" doc:"The size of its schema once it is loaded; null if that was not measured."`
	IngestMetadata
}

// Table implements Record.
func (*PrefixDeferredTool) Table() *Table { return PrefixDeferredTools }
