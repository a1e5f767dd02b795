package report

import (
	"context"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

// Totals are the columns of the SQL macro compute_spend_metrics.
type Totals struct {
	Calls                   int64    `json:"calls"`
	InputTokens             int64    `json:"input_tokens"`
	CacheReadTokens         int64    `json:"cache_read_tokens"`
	CacheWrite5mTokens      int64    `json:"cache_write_5m_tokens"`
	CacheWrite1hTokens      int64    `json:"cache_write_1h_tokens"`
	CacheWriteUnknownTokens int64    `json:"cache_write_unknown_tokens"`
	CacheWriteTokens        int64    `json:"cache_write_tokens"`
	OutputTokens            int64    `json:"output_tokens"`
	ReasoningTokens         *int64   `json:"reasoning_tokens"`
	InputOutputTokens       int64    `json:"input_output_tokens"`
	ConversationTokens      int64    `json:"conversation_tokens"`
	BillingTokens           int64    `json:"billing_tokens"`
	CoveredTokens           int64    `json:"covered_tokens"`
	WebSearchRequests       int64    `json:"web_search_requests"`
	CostUSD                 *float64 `json:"cost_usd"`
	UnloggedUSD             *float64 `json:"unlogged_usd"`
	ReportedUSD             *float64 `json:"reported_usd"`
	EstimatedListPriceUSD   *float64 `json:"estimated_list_price_usd"`
	APIEquivalentUSD        *float64 `json:"api_equivalent_usd"`
	WeakestMode             string   `json:"weakest_mode"`
	CoveragePct             float64  `json:"coverage_pct"`
	CacheHitPct             *float64 `json:"cache_hit_pct"`
	UnpricedTokens          int64    `db:"unpriced_tokens" json:"-"`
	HighUnpricedPct         *float64 `db:"high_unpriced_pct" json:"-"`
}

// GetTotals implements HasTotals.
func (t Totals) GetTotals() Totals { return t }

// CostOrZero is CostUSD for ordering and drawing, where unpriced can only be nothing.
func (t Totals) CostOrZero() float64 {
	if t.CostUSD == nil {
		return 0
	}
	return *t.CostUSD
}

// FormatCalls does not count as none the calls that only a client's totals reveal.
func (t Totals) FormatCalls() string {
	if t.Calls == 0 && t.BillingTokens > 0 {
		return "unlogged calls"
	}
	return render.FormatPlural(t.Calls, "call")
}

// FormatCost formats the cost, or returns a label if it is unpriced.
func (t Totals) FormatCost() string {
	switch {
	case t.CostUSD != nil:
		return render.FormatUSD(*t.CostUSD)
	case t.BillingTokens > 0:
		return "unpriced"
	default:
		return render.Unknown
	}
}

// HasTotals is a row that embeds Totals.
type HasTotals interface{ GetTotals() Totals }

// NewTotalsColumn returns a numeric column of a row's totals.
func NewTotalsColumn[T HasTotals](header string, cell func(Totals) string) render.Column[T] {
	return render.NewNumberColumn(header, func(row T) string { return cell(row.GetTotals()) })
}

// NewCallsColumn returns the column of calls.
func NewCallsColumn[T HasTotals]() render.Column[T] {
	return NewTotalsColumn[T]("Calls", func(t Totals) string { return render.FormatCount(t.Calls) })
}

// NewTokensColumn returns the column of billing tokens.
func NewTokensColumn[T HasTotals]() render.Column[T] {
	return NewTotalsColumn[T]("Tokens", func(t Totals) string { return render.FormatTokens(t.BillingTokens) })
}

// NewCostColumns gives the cost and, if any row is not priced in full, how much of each is.
func NewCostColumns[T HasTotals](rows []T) []render.Column[T] {
	columns := []render.Column[T]{NewTotalsColumn[T]("Cost", Totals.FormatCost)}
	if slices.ContainsFunc(rows, func(row T) bool { return row.GetTotals().CoveredTokens < row.GetTotals().BillingTokens }) {
		columns = append(columns, NewTotalsColumn[T]("Priced", func(t Totals) string {
			if t.BillingTokens == 0 {
				return render.Unknown
			}
			return render.FormatPercent(t.CoveragePct)
		}))
	}
	return columns
}

// DescribeValuation describes a total's valuation mode and the share of it that is priced.
func (t Totals) DescribeValuation() render.Markdown {
	var parts []string
	for _, mode := range []struct {
		amount *float64
		basis  string
	}{
		{t.EstimatedListPriceUSD, " at the logged provider's list prices"},
		{t.APIEquivalentUSD, " at the model maker's API prices"},
		{t.ReportedUSD, " as the client reported it"},
	} {
		if mode.amount != nil {
			parts = append(parts, render.FormatUSD(*mode.amount)+mode.basis)
		}
	}
	if len(parts) == 0 && t.CostUSD != nil {
		parts = []string{"$0 for free or unbilled calls"}
	}
	if len(parts) == 0 {
		return "None of these tokens has a price."
	}
	return render.Textf("%s of the tokens are priced: %s.", render.FormatPercent(t.CoveragePct), strings.Join(parts, ", "))
}

// DescribeUnlogged names the part of a total that no log line shows.
func (t Totals) DescribeUnlogged() render.Markdown {
	if t.UnloggedUSD == nil {
		return ""
	}
	return render.Textf("Of the total, %s is for calls that have no line in the logs, such as compaction; "+
		"it is derived from the clients' own running totals.", render.FormatUSD(*t.UnloggedUSD))
}

// ListUnpricedNotices returns the notice that a report begins with if much of its period is unpriced.
// highUnpricedPct is the result of the SQL macro compute_high_unpriced_pct, as in Totals.
func ListUnpricedNotices(highUnpricedPct *float64) []string {
	if highUnpricedPct == nil {
		return nil
	}
	return []string{render.FormatPercent(*highUnpricedPct) + " of the tokens have no price, so the costs are too low. " +
		"Run ingest prices --update to import current prices; report coverage lists what is missing."}
}

// LoadUnpricedNotices is ListUnpricedNotices for a report that does not load the Totals of the session's period.
func LoadUnpricedNotices(ctx context.Context, session *warehouse.Session) ([]string, error) {
	totals, err := warehouse.QueryRow[Totals](ctx, session, "usage/total", nil)
	if totals == nil {
		return nil, err
	}
	return ListUnpricedNotices(totals.HighUnpricedPct), nil
}

// ValuationModeDescriptions describes the basis of each valuation_mode.
var ValuationModeDescriptions = map[string]string{
	"estimated-list-price": "the logged provider's price",
	"free":                 "a local provider or a free model",
	"unbilled":             "a refusal that is not billed",
	"api-equivalent":       "the price of the model's maker",
	"reported":             "the client's own figure",
	"unpriced":             "no price of its own",
}
