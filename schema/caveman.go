package schema

// The tables of caveman, a Claude Code plugin that asks for terse replies.
var (
	CavemanModes   = declareTable[CavemanMode]("caveman_modes", "logged change of mode, or observation of a mode flag")
	CavemanHistory = declareTable[CavemanSnapshot]("caveman_history", "snapshot that caveman's statistics script took of a session")
	CavemanMemory  = declareTable[CavemanMemoryPair]("caveman_memory", "state of a memory file that has an uncompressed original")
)

// The kinds of evidence for a CavemanMode.
const (
	EvidenceLog    = "log"
	EvidenceFlag   = "flag"
	EvidenceNoFlag = "no-flag"
)

// CavemanMode records the mode in effect from OccurredAt. A flag is overwritten
// by the next change, so each observation of it is a separate row.
type CavemanMode struct {
	ID           ID     `col:"mode_id" share:"plain" doc:"The key, derived from the evidence, time, modes and session."`
	OccurredAt   Time   `col:"occurred_at" doc:"The logged time, or when the flag was written. For a missing flag, the modification time of its directory, which is no earlier than the deletion."`
	Evidence     string `col:"evidence" enum:"log,flag,no-flag" doc:"log, flag, or no-flag for a flag that was missing or invalid."`
	SessionID    string `col:"session_id" share:"id" doc:"The session that it applies to; null for every session of its Claude Code directory."`
	Mode         string `col:"mode" share:"mode" doc:"The mode from occurred_at onward; none means off."`
	PreviousMode string `col:"previous_mode" share:"mode" doc:"The mode before occurred_at; null unless logged."`
	IngestMetadata
}

// Table implements Record.
func (*CavemanMode) Table() *Table { return CavemanModes }

// CavemanSnapshot is cumulative, so only a session's last one counts.
type CavemanSnapshot struct {
	ID                  ID           `col:"snapshot_id" share:"plain" doc:"The key, derived from the snapshot's content."`
	OccurredAt          Time         `col:"occurred_at" doc:"When the script ran."`
	SessionID           string       `col:"session_id" share:"id" doc:"The session; null in the oldest rows."`
	Mode                string       `col:"mode" share:"mode" doc:"The mode when the script ran; none means off, null an unknown name."`
	Model               string       `col:"model" share:"model" doc:"The session's first model."`
	Turns               Opt[int64]   `col:"turns" max:"1e8" doc:"The cumulative number of responses. Older scripts counted transcript lines; null for the oldest."`
	OutputTokens        Opt[int64]   `col:"output_tokens" max:"1e11" doc:"Cumulative output tokens."`
	CacheReadTokens     Opt[int64]   `col:"cache_read_tokens" max:"1e12" doc:"Cumulative input tokens read from cache."`
	OutputByMode        string       `col:"output_by_mode" share:"counts" doc:"A JSON object of output tokens by mode; null in older rows."`
	UnattributedTokens  Opt[int64]   `col:"unattributed_tokens" max:"1e11" doc:"Output tokens that the script attributed to no mode."`
	ReportedSavedTokens Opt[int64]   `col:"reported_saved_tokens" max:"1e12" doc:"The script's own estimate of the output saved; null in later rows."`
	ReportedSavedUSD    Opt[float64] `col:"reported_saved_usd" max:"1e6" doc:"The same estimate in US dollars."`
	IngestMetadata
}

// Table implements Record.
func (*CavemanSnapshot) Table() *Table { return CavemanHistory }

// CavemanMemoryPair holds two sizes; neither file is ever opened.
type CavemanMemoryPair struct {
	ID            ID    `col:"pair_id" share:"rekey" doc:"The key, derived from the file's name, time and sizes."`
	OccurredAt    Time  `col:"occurred_at" doc:"When either file was last written."`
	OriginalBytes int64 `col:"original_bytes" doc:"The size of caveman's backup of the uncompressed file."`
	CurrentBytes  int64 `col:"current_bytes" doc:"The size of the file that the agent loads."`
	IngestMetadata
}

// Table implements Record.
func (*CavemanMemoryPair) Table() *Table { return CavemanMemory }
