package caveman

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/report"
)

// Totals has the headline columns of the SQL macro compute_overhead_metrics.
type Totals struct {
	Responses          *int64   `json:"responses"`
	OutputTokens       *int64   `json:"output_tokens"`
	CacheReadTokens    *int64   `json:"cache_read_tokens"`
	UnattributedTokens int64    `json:"unattributed_tokens"`
	ActiveResponses    *int64   `json:"active_responses"`
	UnpricedResponses  int64    `json:"unpriced_responses"`
	OverheadTokens     *int64   `json:"overhead_tokens"`
	OverheadUSD        *float64 `json:"overhead_usd"`
	BreakEvenRatio     *float64 `json:"break_even_ratio"`
	SavedTokens        *int64   `json:"saved_tokens"`
	SavedUSD           *float64 `json:"saved_usd"`
	NetTokens          *int64   `json:"net_tokens"`
	NetUSD             *float64 `json:"net_usd"`
	Verdict            string   `json:"verdict"`
}

// Evidence has the remaining columns of that macro: what the headline rests on, and the alternative estimates.
type Evidence struct {
	ProseTokens             *int64   `json:"prose_tokens"`
	LoggedRuleResponses     int64    `json:"logged_rule_responses"`
	ObservedResponses       int64    `json:"observed_responses"`
	AssumedNetUSD           *float64 `json:"assumed_net_usd"`
	AllOutputOverheadTokens *int64   `json:"all_output_overhead_tokens"`
	AllOutputOverheadUSD    *float64 `json:"all_output_overhead_usd"`
	AllOutputBreakEvenRatio *float64 `json:"all_output_break_even_ratio"`
	AllOutputSavedTokens    *int64   `json:"all_output_saved_tokens"`
	AllOutputSavedUSD       *float64 `json:"all_output_saved_usd"`
	AllOutputNetTokens      *int64   `json:"all_output_net_tokens"`
	AllOutputNetUSD         *float64 `json:"all_output_net_usd"`
	AllOutputVerdict        string   `json:"all_output_verdict"`
}

// The verdicts of the SQL macro compute_caveman_verdict, besides unknown.
const (
	verdictPays    = "pays"
	verdictTurnOff = "turn-off"
	verdictUnused  = "unused"
)

// GrandTotal has the totals of all selected responses.
type GrandTotal struct {
	Sessions        int64 `json:"sessions"`
	ActiveSessions  int64 `json:"active_sessions"`
	HistorySessions int64 `json:"history_sessions"`
	Totals
	EstimatedResponses     *int64   `json:"estimated_responses"`
	UnestimatedResponses   *int64   `json:"unestimated_responses"`
	UnestimatedOverheadUSD *float64 `json:"unestimated_overhead_usd"`
	ProsePct               *float64 `json:"prose_pct"`
	Evidence
}

// ModeTotals has the totals of one mode.
type ModeTotals struct {
	Mode string `json:"mode"`
	Totals
	Evidence
}

// PeriodTotals has the totals of a day, a week or a month.
type PeriodTotals struct {
	report.PeriodRow
	Totals
	Evidence
}

// SessionTotals is a row of the view overhead_sessions.
type SessionTotals struct {
	SessionID string     `json:"session_id"`
	Basis     string     `json:"basis"`
	Project   string     `json:"project"`
	StartedAt *time.Time `json:"started_at"`
	Totals
	OutputByMode   tokensByMode `json:"output_by_mode"`
	EstSavedTokens *int64       `json:"est_saved_tokens"`
	EstSavedUSD    *float64     `json:"est_saved_usd"`
	Evidence
}

// tokensByMode is JSON text in SQL results and in CSV.
type tokensByMode map[string]int64

func (t *tokensByMode) Scan(value any) error { return json.Unmarshal(fmt.Append(nil, value), t) }

func (t tokensByMode) String() string {
	text, _ := json.Marshal(t) // names and integers always encode
	return string(text)
}

// ClassicTotals has the figures of caveman's own lifetime view.
type ClassicTotals struct {
	Sessions           int64    `json:"sessions"`
	OutputTokens       int64    `json:"output_tokens"`
	SavedTokens        int64    `json:"saved_tokens"`
	SavedUSD           *float64 `json:"saved_usd"`
	OverheadTurns      *int64   `json:"overhead_turns"`
	OverheadTokens     *int64   `json:"overhead_tokens"`
	NetTokens          *int64   `json:"net_tokens"`
	OutputReductionPct *int64   `json:"output_reduction_pct"`
}

// ObservedEffect is a row of the view overhead_observed.
type ObservedEffect struct {
	Model                   string   `json:"model_name"`
	Measure                 string   `json:"measure"`
	Reduction               *float64 `json:"reduction"`
	ReductionLow            *float64 `json:"reduction_low"`
	ReductionHigh           *float64 `json:"reduction_high"`
	OnSessions              int64    `json:"on_sessions"`
	OffSessions             int64    `json:"off_sessions"`
	OnResponses             int64    `json:"on_responses"`
	OffResponses            int64    `json:"off_responses"`
	OnMeanTokens            *float64 `json:"on_mean_tokens"`
	OffMeanTokens           *float64 `json:"off_mean_tokens"`
	BreakEvenRatio          *float64 `json:"break_even_ratio"`
	Finding                 string   `json:"finding"`
	DecidesVerdict          bool     `json:"decides_verdict"`
	AllOutputReduction      *float64 `json:"all_output_reduction"`
	AllOutputReductionLow   *float64 `json:"all_output_reduction_low"`
	AllOutputReductionHigh  *float64 `json:"all_output_reduction_high"`
	AllOutputBreakEvenRatio *float64 `json:"all_output_break_even_ratio"`
}

// MemorySaving sums the view caveman_memory.
type MemorySaving struct {
	Files       int64 `json:"files"`
	SavedTokens int64 `json:"saved_tokens"`
}
