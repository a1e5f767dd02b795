// Package explain traces the cost of a session or a call to log lines and price rows.
package explain

import (
	"time"

	"github.com/tokenlake/tokenlake/pipeline/prices"
	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
)

// Options configures Load.
type Options struct {
	ID  string // of a session or an event, a prefix of either, or "latest"
	Top uint   // the number of calls that Markdown lists; 0 for all
}

// Report explains the cost of a session, or of one row of spend.
type Report struct {
	report.SessionKey
	EventID     string        `json:"event_id,omitempty"`
	Total       report.Totals `json:"total"`
	PriceGroups []PriceGroup  `json:"tariffs"`
	Calls       []Call        `json:"calls"` // in order of time
	Remainder   *Remainder    `json:"remainder,omitempty"`

	top int
}

// ListCSVTables implements report.Report.
func (r *Report) ListCSVTables() []render.CSVTable {
	return []render.CSVTable{render.NewCSVTable(r.Calls)}
}

// PriceGroup sums the calls that share a price row and all multipliers.
type PriceGroup struct {
	Number         int    `json:"tariff" db:"price_group"`
	Model          string `json:"model"`
	CanonicalModel string `json:"canonical_model"`
	Provider       string `json:"provider"`
	IsUnlogged     bool   `json:"is_unlogged"`
	ValuationMode  string `json:"valuation_mode"`
	MissingReason  string `json:"missing_reason"`

	PriceOrigin string    `json:"price_origin"`
	PriceLine   *int64    `json:"price_line"`
	PriceFile   string    `json:"price_file"`
	PriceRow    *PriceRow `json:"price_row"`

	ServiceTier          string   `json:"service_tier"`
	Speed                string   `json:"speed"`
	Region               string   `json:"inference_region"`
	IsLongContext        bool     `json:"is_long_context"`
	LongContextThreshold *float64 `json:"long_context_threshold"` // of the step that applies
	TierMultiplier       *float64 `json:"tier_multiplier"`
	SpeedMultiplier      *float64 `json:"speed_multiplier"`
	RegionMultiplier     *float64 `json:"region_multiplier"`
	HoursMultiplier      *float64 `json:"hours_multiplier"`
	InputMultiplier      *float64 `json:"input_multiplier"`
	OutputMultiplier     *float64 `json:"output_multiplier"`

	CallCount       int64    `json:"calls"`
	Terms           []Term   `json:"terms"`
	ListCostUSD     *float64 `json:"list_cost_usd"`
	ReportedCostUSD *float64 `json:"reported_cost_usd"`
	CostUSD         *float64 `json:"cost_usd"`
}

// PriceRow is a line of a prices file.
type PriceRow struct {
	Provider string `json:"provider"`
	Model    string `json:"model"`
	prices.Span
	prices.Rates
	Source string `json:"source"`
}

// Term is the cost of one kind of token, or of searches, in a price group.
type Term struct {
	PriceGroup int      `json:"tariff" db:"price_group"`
	Kind       string   `json:"kind"`
	Quantity   int64    `json:"quantity"`
	RateUSD    *float64 `json:"rate_usd"` // per million tokens or thousand searches, including multipliers
	CostUSD    *float64 `json:"cost_usd"`
}

// Call is a row of spend.
type Call struct {
	EventID                 string     `json:"event_id"`
	OccurredAt              *time.Time `json:"occurred_at"`
	Scope                   string     `json:"scope"`
	AgentType               string     `json:"agent_type"`
	Model                   string     `json:"model"`
	Provenance              string     `json:"provenance"`
	InputTokens             int64      `json:"input_tokens"`
	CacheReadTokens         int64      `json:"cache_read_tokens"`
	CacheWrite5mTokens      int64      `json:"cache_write_5m_tokens"`
	CacheWrite1hTokens      int64      `json:"cache_write_1h_tokens"`
	CacheWriteUnknownTokens int64      `json:"cache_write_unknown_tokens"`
	OutputTokens            int64      `json:"output_tokens"`
	ReasoningTokens         *int64     `json:"reasoning_tokens"`
	OutputIsLowerBound      bool       `json:"output_is_lower_bound"`
	BillingTokens           int64      `json:"billing_tokens"`
	WebSearchRequests       int64      `json:"web_search_requests"`
	PriceGroup              int        `json:"tariff" db:"price_group"`
	ValuationMode           string     `json:"valuation_mode"`
	CostUSD                 *float64   `json:"cost_usd"`
	Host                    string     `json:"host"`
	File                    string     `json:"file"`
	Line                    *int64     `json:"line"`
}

// Remainder holds the two totals whose difference revealed unlogged calls.
type Remainder struct {
	ClientTokens int64 `json:"client_tokens"`
	LoggedTokens int64 `json:"logged_tokens"`
}
