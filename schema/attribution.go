package schema

// A scope identifies the kind of thread that made a call. The alphabetical
// order of the values is their merge precedence: a call observed in the main thread
// and in a subagent is main, and a call that any record marks as auxiliary is auxiliary.
const (
	ScopeAuxiliary = "auxiliary"
	ScopeMain      = "main"
	ScopeSubagent  = "subagent"
)

// Attribution identifies the session and thread of a record. Forks and subagents repeat records, so the
// rank tags select the observation nearest to the original.
type Attribution struct {
	OccurredAt      Time   `col:"occurred_at" rank:"3" doc:"When it was first logged."`
	SessionID       string `col:"session_id" rank:"5" share:"id" doc:"The top-level session. A subagent's records carry the session that started it."`
	ParentSessionID string `col:"parent_session_id" share:"id" doc:"The session that this one was forked from."`
	Scope           string `col:"scope" rank:"2" enum:"main,subagent,auxiliary" doc:"main, subagent, or auxiliary for calls outside the conversation, such as compaction."`
	AgentID         string `col:"agent_id" share:"id" doc:"The subagent; null in the main thread."`
	AgentType       string `col:"agent_type" share:"agent" doc:"The type of subagent or auxiliary call."`
	Project         string `col:"project" share:"path" doc:"The directory in which the session ran."`
	GitBranch       string `col:"git_branch" share:"branch" doc:"The Git branch that was checked out."`
	ClientVersion   string `col:"client_version" share:"version" doc:"The version of the agent that logged it."`
	IsCopy          bool   `col:"is_copy" rank:"1" doc:"True if only a fork's copy of the record has been observed."`
	LogStartedAt    Time   `col:"log_started_at" rank:"4" doc:"When its log began. Among otherwise equal copies, the one from the oldest log takes precedence."`
}

// IngestMetadata records where a row was read. Every table embeds it, and
// Table.ValidateRow sets its fields.
type IngestMetadata struct {
	Host          string     `col:"host" stamp:"host" share:"host" doc:"The machine that ingested it."`
	User          string     `col:"user" share:"user" doc:"The owner's name, in an export; otherwise null."`
	File          string     `col:"file" stamp:"file" share:"path" doc:"The file that it was read from."`
	Line          Opt[int64] `col:"line" stamp:"line" doc:"Its line in that file, or its row id in a database."`
	ParserVersion Opt[int64] `col:"parser_version" stamp:"parser" rank:"-9" doc:"The version of the parser that read it; a newer one corrects the row."`
}
