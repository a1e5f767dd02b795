package schema

// The tables of rtk's history. Its token counts are bytes divided by four, and
// never billed usage.
var (
	RTKRuns      = declareTable[RTKRun]("rtk_runs", "command that rtk ran")
	RTKFailures  = declareTable[RTKFailure]("rtk_failures", "command line that rtk could not parse")
	RTKDecisions = declareTable[RTKDecision]("rtk_decisions", "decision of rtk's hook on a shell call")
	RTKRecalls   = declareTable[RTKRecall]("rtk_recalls", "fetch of output that rtk had filtered out")
)

// RTKRun is one command's output, before and after rtk's filter.
type RTKRun struct {
	ID                ID         `col:"run_id" share:"rekey" doc:"The key, derived from the row's content."`
	OccurredAt        Time       `col:"occurred_at" doc:"When the command ended."`
	Project           string     `col:"project" share:"path" doc:"The directory in which it ran."`
	Program           string     `col:"program" share:"command" doc:"The program, as rtk labels it: cat is read. For posthook, the tool."`
	Subcommand        string     `col:"subcommand" share:"command" doc:"Its subcommand, if a known one."`
	Handling          string     `col:"handling" enum:"filtered,passthrough,fallback,proxy,bypass,posthook" doc:"filtered; posthook for the filtered result of a tool other than the shell; or passthrough, fallback, proxy or bypass, which leave the output unchanged."`
	InputTokens       int64      `col:"input_tokens" max:"1e11" doc:"rtk's estimate of the raw output: bytes divided by four."`
	OutputTokens      int64      `col:"output_tokens" max:"1e11" doc:"The same estimate of the filtered output."`
	LoggedSavedTokens Opt[int64] `col:"logged_saved_tokens" max:"1e11" doc:"rtk's own difference, which older releases clamp to zero."`
	ExecTimeMS        Opt[int64] `col:"exec_time_ms" max:"1e11" doc:"How long the command ran; null before rtk 0.7.1."`
	InvocationID      string     `col:"invocation_id" share:"id" doc:"rtk's id for the run, to which recalls refer."`
	IngestMetadata
}

// Table implements Record.
func (*RTKRun) Table() *Table { return RTKRuns }

// RTKFailure is a command line that rtk could not parse.
type RTKFailure struct {
	ID         ID     `col:"failure_id" share:"rekey" doc:"The key, derived from the row's content."`
	OccurredAt Time   `col:"occurred_at" doc:"When it failed."`
	Program    string `col:"program" share:"command" doc:"The program that was requested."`
	Subcommand string `col:"subcommand" share:"command" doc:"Its subcommand, if a known one."`
	Recovered  bool   `col:"recovered" doc:"True if rtk then ran the command unfiltered."`
	Project    string `col:"project" share:"path" doc:"The directory in which it ran; null before rtk 1.4."`
	IngestMetadata
}

// Table implements Record.
func (*RTKFailure) Table() *Table { return RTKFailures }

// RTKDecision is the decision of rtk's hook on one of Claude Code's shell calls.
type RTKDecision struct {
	ID         ID     `col:"decision_id" share:"rekey" doc:"The key, derived from the row's content."`
	OccurredAt Time   `col:"occurred_at" doc:"When the hook ran."`
	SessionID  string `col:"session_id" share:"id" doc:"The agent's session."`
	ToolCallID string `col:"tool_call_id" share:"id" doc:"The call's key in tool_calls."`
	Project    string `col:"project" share:"path" doc:"The directory in which the call was made."`
	Command
	Decision   string `col:"decision" enum:"allow,ask,deny,defer" doc:"allow or ask if the command was rewritten; deny or defer if not."`
	RTKVersion string `col:"rtk_version" share:"version" doc:"The version of rtk that decided."`
	IngestMetadata
}

// Table implements Record.
func (*RTKDecision) Table() *Table { return RTKDecisions }

// RTKRecall is a request by the agent for text that rtk had filtered out.
type RTKRecall struct {
	ID           ID     `col:"recall_id" share:"plain" doc:"The key, derived from the event's id."`
	OccurredAt   Time   `col:"occurred_at" doc:"When it was fetched."`
	Project      string `col:"project" share:"path" doc:"The directory in which it was fetched."`
	InvocationID string `col:"invocation_id" share:"id" doc:"The run whose output it was."`
	EmittedBytes int64  `col:"emitted_bytes" max:"1e12" doc:"The size of the text."`
	OutputTokens int64  `col:"output_tokens" max:"1e11" doc:"rtk's estimate of its tokens."`
	IngestMetadata
}

// Table implements Record.
func (*RTKRecall) Table() *Table { return RTKRecalls }
