package schema

// RateLimits is the table of the readings of a plan's usage limits.
var RateLimits = declareTable[RateLimit]("rate_limits", "logged reading of a usage window")

// RateLimit is the state of one usage window at one time.
type RateLimit struct {
	ID            ID           `col:"reading_id" share:"plain" doc:"The key, derived from the reading's time and content."`
	OccurredAt    Time         `col:"occurred_at" rank:"1" doc:"When it was logged."`
	SessionID     string       `col:"session_id" share:"id" doc:"The session that logged it. The window belongs to the whole account."`
	LimitName     string       `col:"limit_name" enum:"seven_day_opus,seven_day_sonnet,overage" doc:"The logged name of a limit that covers only some usage, such as one model; null for the plan's general limit."`
	PlanType      string       `col:"plan_type" enum:"free,go,plus,pro,prolite,team,business,enterprise,edu" doc:"The plan, as logged."`
	WindowMinutes Opt[int64]   `col:"window_minutes" max:"1e6" doc:"The length of the window: 300 for five hours and 10080 for a week; null if it is unknown."`
	UsedPct       Opt[float64] `col:"used_pct" max:"1e6" doc:"The used share of the limit, which can exceed 100; null if it was not logged."`
	ResetsAt      Time         `col:"resets_at" doc:"When the window ends; null if it was not logged."`
	IsBlocked     bool         `col:"is_blocked" doc:"True if the log says that this limit rejected a request."`
	IngestMetadata
}

// Table implements Record.
func (*RateLimit) Table() *Table { return RateLimits }

// StatementLines is the table of the providers' own usage and cost reports.
var StatementLines = declareTable[StatementLine]("statement_lines", "line of a provider's saved usage or cost report")

// The kinds of statement.
const (
	StatementUsage = "usage"
	StatementCost  = "cost"
)

// StatementLine sums calls that the lake may also hold, so it is never part of spend.
type StatementLine struct {
	ID           ID     `col:"line_id" share:"secret" doc:"The key, derived from the file's content and the line's position in it."`
	OccurredAt   Time   `col:"occurred_at" doc:"The start of the interval that the line sums."`
	StatementID  string `col:"statement_id" doc:"A hash of the file's content, which all its lines share."`
	SavedAt      Time   `col:"saved_at" rank:"1" doc:"The earliest modification time of a file with that content."`
	CoversFrom   Time   `col:"covers_from" doc:"The start of the file's first interval."`
	CoversUntil  Time   `col:"covers_until" doc:"The end of the file's last interval."`
	HasMorePages bool   `col:"has_more_pages" doc:"True if the file is one page of a response, and not its last."`
	Provider     string `col:"provider" enum:"anthropic,openai" doc:"anthropic or openai."`
	Kind         string `col:"kind" enum:"usage,cost" doc:"usage for a report of tokens, cost for one of dollars."`
	Organization string `col:"organization" doc:"The organization, if the file names it."`
	Workspace    string `col:"workspace" doc:"The workspace or project, if the report is grouped by it."`
	APIKey       string `col:"api_key" doc:"The name or id of the API key, if the report is grouped by it. It is never the key itself."`
	Model        string `col:"model" share:"model" doc:"The model as the file names it; null if the report is not grouped by model."`
	ServiceTier  string `col:"service_tier" enum:"standard,default,batch,flex,priority" doc:"The service tier, if it is stated."`
	Speed        string `col:"speed" enum:"standard,fast" doc:"The speed setting, if it is stated."`
	Region       string `col:"inference_region" enum:"us,global,not_available" doc:"The inference region, if it is stated."`

	InputTokens             int64 `col:"input_tokens" max:"1e14" doc:"Input that was neither read from the cache nor written to it."`
	CacheReadTokens         int64 `col:"cache_read_tokens" max:"1e14" doc:"Input read from the cache."`
	CacheWrite5mTokens      int64 `col:"cache_write_5m_tokens" max:"1e14" doc:"Input written to the five-minute cache."`
	CacheWrite1hTokens      int64 `col:"cache_write_1h_tokens" max:"1e14" doc:"Input written to the one-hour cache."`
	CacheWriteUnknownTokens int64 `col:"cache_write_unknown_tokens" max:"1e14" doc:"Input written to a cache whose lifetime is not stated."`
	OutputTokens            int64 `col:"output_tokens" max:"1e14" doc:"Output, including reasoning."`

	Bucket    string       `col:"bucket" enum:"input,cache_read,cache_write,output,other" doc:"What a line of a cost report is for: input, cache_read, cache_write, output or other."`
	BilledUSD Opt[float64] `col:"billed_usd" max:"1e9" doc:"The amount of a line of a cost report, in dollars."`
	IngestMetadata
}

// Table implements Record.
func (*StatementLine) Table() *Table { return StatementLines }
