package schema

// Messages is the table of a session's prompts, interruptions and compactions.
var Messages = declareTable[Message]("messages", "user-side text or compaction")

// The kinds of Message.
const (
	KindPrompt       = "prompt"       // written by the user, or by the agent for a subagent
	KindInterruption = "interruption" // the user stopped the agent
	KindFramework    = "framework"    // inserted by the client: reminders, slash commands, summaries
	KindCompaction   = "compaction"
)

// Message holds metadata about a text, and never the text or a hash of it.
type Message struct {
	ID ID `col:"message_id" share:"plain" doc:"The key, derived from the record's id."`
	Attribution
	Kind            string     `col:"kind" enum:"prompt,interruption,framework,compaction" doc:"prompt, interruption, framework (text that the client added) or compaction."`
	TextLength      Opt[int64] `col:"text_length" doc:"The text's length in UTF-16 code units."`
	MarkerLength    Opt[int64] `col:"marker_length" doc:"The length of the framework tags within it, such as system reminders."`
	KeywordClass    string     `col:"keyword_class" enum:"rejection,misunderstanding,undo,redo" doc:"rejection, misunderstanding, undo or redo, if a short prompt holds such a phrase."`
	RepeatsPrevious Opt[bool]  `col:"repeats_previous" doc:"Whether a prompt equals the previous prompt."`
	ContextTokens   Opt[int64] `col:"context_tokens" max:"1e8" doc:"The size of the context that a compaction replaced."`
	IngestMetadata
}

// Table implements Record.
func (*Message) Table() *Table { return Messages }

// ToolCalls is the table of tool calls.
var ToolCalls = declareTable[ToolCall]("tool_calls", "tool call")

// Tool classes normalize tool names across agents.
const (
	ToolRead   = "read"
	ToolEdit   = "edit"
	ToolSearch = "search"
	ToolShell  = "shell"
	ToolOther  = "other"
)

// ToolCall is one tool call. Its result is a separate merge group, so an adapter
// can add a record with only the ID and ToolResult, in this run or a later one.
type ToolCall struct {
	ID ID `col:"tool_call_id" share:"plain" doc:"The key, derived from the call's id."`
	Attribution
	ToolName  string     `col:"tool_name" share:"tool" doc:"The tool, as logged; null while only the result has been observed."`
	ToolClass string     `col:"tool_class" enum:"read,edit,search,shell,other" doc:"read, edit, search, shell or other."`
	PathHash  Opt[int64] `col:"path_hash" share:"secret" doc:"A hash of the session id and the path read or edited; usable only for equality tests."`
	InputHash Opt[int64] `col:"input_hash" share:"secret" doc:"A 16-bit hash of the session id and the arguments, or of the command for a shell tool; usable only for equality tests."`
	Command
	ToolResult `part:"result"`
	ToolHook   `part:"hook"`
	IngestMetadata
}

// Table implements Record.
func (*ToolCall) Table() *Table { return ToolCalls }

// Command is the stored outline of a shell command, without its arguments.
type Command struct {
	Program      string `col:"program" share:"command" doc:"The main program of a shell command."`
	Subcommand   string `col:"subcommand" share:"command" doc:"Its subcommand, if a known one."`
	Segments     string `col:"command_segments" share:"command" doc:"The outline of each segment of the command, without arguments."`
	HookSegments string `col:"hook_segments" share:"command" doc:"The outline of each pipeline as rtk's hook sees it; _ for one that the hook never rewrites. Null in rows of format 1."`
}

// ToolResult describes the output of a tool call.
type ToolResult struct {
	ResultAt            Time       `col:"result_at" rank:"1" doc:"When the result was logged."`
	ResultBytes         Opt[int64] `col:"result_bytes" doc:"The size of the result's text; null without a result."`
	ResultImageCount    Opt[int64] `col:"result_image_count" doc:"The number of images and documents in the result; null if it has none."`
	IsError             Opt[bool]  `col:"is_error" doc:"Whether the call failed; null without a result."`
	ResultParserVersion Opt[int64] `col:"result_parser_version" stamp:"parser" rank:"-2" doc:"The version of the parser that read the result."`
}

// ToolHook describes a hook's change to a call before it ran.
type ToolHook struct {
	RewrittenToRTK Opt[bool] `col:"rewritten_to_rtk" rank:"-1" doc:"Whether a hook sent the command through rtk; null if no rewrite was logged."`
}

// NewToolCallID returns the key of the tool call callID in the logs of source.
func NewToolCallID(source, callID string) ID { return NewID("tool", source, callID) }
