package schema

// ResumeAttempts is the table of Swob's attempts to make a session resumable.
var ResumeAttempts = declareTable[ResumeAttempt]("resume_attempts", "attempt by Swob to make a session resumable")

// ResumeAttempt is one attempt; a session can have several.
type ResumeAttempt struct {
	ID                ID     `col:"attempt_id" share:"plain" doc:"The key, derived from the attempt's id."`
	OccurredAt        Time   `col:"occurred_at" rank:"1" doc:"When it was attempted."`
	SessionID         string `col:"session_id" share:"id" doc:"The session, as Swob names it."`
	PhysicalSessionID string `col:"physical_session_id" share:"id" doc:"The agent's own id for the session, where logged."`
	DurationMS        int64  `col:"duration_ms" doc:"How long the attempt took."`
	Succeeded         bool   `col:"succeeded" doc:"True unless the outcome is failed."`
	Outcome           string `col:"outcome" enum:"source-present,already-present,restored,failed" doc:"source-present, already-present, restored or failed."`
	FailureCode       string `col:"failure_code" share:"message" doc:"Why it failed; null on success."`
	IngestMetadata
}

// Table implements Record.
func (*ResumeAttempt) Table() *Table { return ResumeAttempts }
