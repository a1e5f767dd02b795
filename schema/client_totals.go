package schema

// ClientTotals is the table of the running totals that clients keep.
var ClientTotals = declareTable[ClientTotal]("client_totals", "model in a snapshot of a client's running totals")

// ClientTotal is a cumulative figure, so rows are never summed. Their excess over
// the logged calls is usage that was billed and not logged.
type ClientTotal struct {
	ID ID `col:"total_id" share:"plain" doc:"The key, derived from the snapshot's content."`
	Attribution
	StartedAt               Time         `col:"started_at" doc:"When the client began counting; null if at the start of the session."`
	CountedFrom             Time         `col:"counted_from" doc:"The earliest time of a call that it may include, where a clock stepped back to before started_at; otherwise null."`
	CountedUntil            Time         `col:"counted_until" doc:"The latest time of a call that it may include, where occurred_at is too coarse; otherwise null."`
	SnapshotTokens          int64        `col:"snapshot_tokens" max:"1e12" doc:"The snapshot's tokens over all models; it distinguishes consecutive snapshots."`
	IsIncrement             bool         `col:"is_increment" doc:"True if the figures cover one turn, so that the running total is the sum of the session's rows so far."`
	InheritsTotals          bool         `col:"inherits_totals" doc:"True if the counters began with those of parent_session_id."`
	FirstCallAt             Time         `col:"first_call_at" doc:"When the session made its first call of its own."`
	Model                   string       `col:"model" share:"model" doc:"The model counted, or under covers_all_models the one most used; null if not named."`
	CoversAllModels         bool         `col:"covers_all_models" doc:"True if the figures are not split by model."`
	OmitsSideCalls          bool         `col:"omits_side_calls" doc:"True if auxiliary calls are counted in a separate row of scope auxiliary."`
	InputIncludesCache      bool         `col:"input_includes_cache" doc:"True if input_tokens may hold cache reads and writes as well."`
	InputTokens             int64        `col:"input_tokens" max:"1e11" doc:"Cumulative input tokens that were not cached."`
	CacheReadTokens         int64        `col:"cache_read_tokens" max:"1e11" doc:"Cumulative input tokens read from cache."`
	CacheWrite5mTokens      int64        `col:"cache_write_5m_tokens" max:"1e11" doc:"Cumulative tokens written to the five-minute cache."`
	CacheWrite1hTokens      int64        `col:"cache_write_1h_tokens" max:"1e11" doc:"Cumulative tokens written to the one-hour cache."`
	CacheWriteUnknownTokens int64        `col:"cache_write_unknown_tokens" max:"1e11" doc:"Cumulative tokens written to a cache of unknown lifetime."`
	OutputTokens            int64        `col:"output_tokens" max:"1e11" doc:"Cumulative output tokens."`
	WebSearchRequests       int64        `col:"web_search_requests" max:"1e6" doc:"The cumulative number of web searches."`
	ReportedCostUSD         Opt[float64] `col:"reported_cost_usd" max:"1e6" doc:"The client's estimate of the cumulative cost."`
	SideCostUSD             Opt[float64] `col:"side_cost_usd" max:"1e6" doc:"The amount subtracted from that estimate and assigned to the auxiliary row."`
	CostIsGuess             bool         `col:"cost_is_guess" doc:"True if the client used a fallback price for an unknown model."`
	LoggedBySource          string       `col:"logged_by_source" enum:"claude,codex,gemini,opencode,pi,copilot" doc:"The other source whose transcript for session_id holds these calls, if the client delegated them. The row then covers one turn, and counts only if the lake has no call of that transcript."`
	LedgerEntry             `part:"ledger"`
	IngestMetadata
}

// LedgerEntry holds the additional fields of a ledger row. A client rewrites the row
// even if the totals are unchanged, so the latest write takes precedence.
type LedgerEntry struct {
	LedgerWrittenAt    Time         `col:"ledger_written_at" rank:"-1" doc:"When a ledger last held these totals; null for other totals."`
	EndpointHost       string       `col:"endpoint_host" share:"host" doc:"The gateway that served the session."`
	ReportedSavingsUSD Opt[float64] `col:"reported_savings_usd" max:"1e6" doc:"The client's estimate of the cost saved by caching."`
	LedgerCostUSD      Opt[float64] `col:"ledger_cost_usd" max:"1e6" doc:"reported_cost_usd as the ledger last stated it for these token counts."`
}

// Table implements Record.
func (*ClientTotal) Table() *Table { return ClientTotals }

// SessionRuns is the table that maps the IDs in a client's totals to session IDs.
var SessionRuns = declareTable[SessionRun]("session_runs", "process that started or resumed a session, where its totals do not name the session")

// SessionRun is stored separately from the totals because it is logged in another
// file, which can arrive before or after them.
type SessionRun struct {
	ID               ID     `col:"run_id" share:"plain" doc:"The key, derived from logged_session_id."`
	OccurredAt       Time   `col:"occurred_at" rank:"1" doc:"When the process started or resumed the session."`
	LoggedSessionID  string `col:"logged_session_id" share:"id" doc:"The session_id that the process gives its rows of client_totals."`
	SessionID        string `col:"session_id" share:"id" doc:"The session that its calls belong to."`
	SessionStartedAt Time   `col:"session_started_at" doc:"When that session's log began."`
	Project          string `col:"project" share:"path" doc:"The directory in which the session ran."`
	IngestMetadata
}

// Table implements Record.
func (*SessionRun) Table() *Table { return SessionRuns }
