package coverage

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/prices"
	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
	sqlv1 "github.com/tokenlake/tokenlake/sql/v1"
)

// ModeAmount is a row of coverage_modes.
type ModeAmount struct {
	Mode          string   `json:"valuation_mode"`
	Calls         int64    `json:"calls"`
	BillingTokens int64    `json:"billing_tokens"`
	CostUSD       *float64 `json:"cost_usd"`
}

// MissingPrice is a row of coverage_missing, and the line of a prices file that would fix it.
type MissingPrice struct {
	Reason          string    `json:"missing_reason"`
	Model           string    `json:"model"`
	Provider        string    `json:"provider"`
	Modifier        string    `json:"modifier"`
	PriceOrigin     string    `json:"price_origin"`
	PriceLine       *int64    `json:"price_line"`
	FirstAt         time.Time `json:"first_at,omitzero"`
	Calls           int64     `json:"calls"`
	UncoveredTokens int64     `json:"uncovered_tokens"`
	FixLine         string    `json:"fix_line"` // "" if no line of a prices file would apply
}

// PriceComparison is a row of price_comparisons.
type PriceComparison struct {
	Source        string  `json:"source"`
	Model         string  `json:"model"`
	Basis         string  `json:"basis"`
	OurUSD        float64 `json:"our_usd"`
	ClientUSD     float64 `json:"client_usd"`
	DifferencePct float64 `json:"difference_pct"`
	Disagrees     bool    `json:"disagrees"`
}

func (r *Report) loadMissingPrices(ctx context.Context, session *warehouse.Session) (err error) {
	r.Missing, err = warehouse.QueryRows[MissingPrice](ctx, session, "coverage/missing", nil)
	if err != nil || len(r.Missing) == 0 {
		return err
	}
	table, err := session.LoadPrices()
	if err != nil {
		return err
	}
	// Reasons that concern the same price row share one line, since two would conflict.
	fixes := map[string][]string{}
	keys := make([]string, len(r.Missing))
	for i, m := range r.Missing {
		columns := m.listMissingColumns()
		if len(columns) == 0 {
			continue
		}
		row := m.buildKnownRow(table)
		keys[i] = prices.FormatLine([]string{row.Provider, row.Model, prices.FormatTime(row.From)})
		if fixes[keys[i]] == nil {
			fixes[keys[i]] = row.FormatCells()
		}
		for _, column := range columns {
			fixes[keys[i]][slices.Index(prices.Columns, column)] = strings.ToUpper(column)
		}
	}
	for i, key := range keys {
		if key != "" {
			r.Missing[i].FixLine = prices.FormatLine(fixes[key])
		}
	}
	return nil
}

// listMissingColumns returns the columns that the user must fill in, or none if a price row cannot help.
func (m MissingPrice) listMissingColumns() []string {
	switch m.Reason {
	case "model-not-in-catalog", "no-exact-provider-model-date-rule", "client-price-only":
		return []string{"input", "cache_read", "cache_write_5m", "cache_write_1h", "output"}
	case "cache-write-price-missing":
		return []string{"cache_write_5m"}
	case "speed-price-not-modeled", "service-tier-price-not-modeled":
		// Anthropic's priority tier is a contract, and not its fast mode.
		if m.Modifier == "fast" && m.Reason == "speed-price-not-modeled" ||
			(m.Modifier == "fast" || m.Modifier == "priority") && !strings.HasPrefix(m.Model, "claude-") {
			return []string{"fast_multiplier"}
		}
	}
	column := strings.ReplaceAll(strings.TrimSuffix(m.Reason, "-price-missing"), "-", "_")
	if slices.Contains(prices.RateColumns, column) {
		return []string{column}
	}
	return nil
}

// buildKnownRow returns a row with every known rate, because a user's row replaces the built-in row entirely.
func (m MissingPrice) buildKnownRow(table *prices.Table) *prices.Row {
	period := table.FindPeriod(m.Model, m.Provider, m.FirstAt)
	if period == nil {
		return &prices.Row{Provider: cmp.Or(table.InferMaker(m.Model), m.Provider), Model: m.Model}
	}
	return &prices.Row{Provider: period.Provider, Model: period.Model, Span: period.Span, Rates: cmp.Or(period.Row, &prices.Row{}).Rates}
}

func (r *Report) writePrices(d *render.Document) {
	d.Section("Prices")
	render.Table(d, r.Modes,
		render.NewTextColumn("Valuation", func(m ModeAmount) string { return m.Mode }),
		render.NewNumberColumn("Calls", func(m ModeAmount) string { return render.FormatCount(m.Calls) }),
		render.NewNumberColumn("Tokens", func(m ModeAmount) string { return render.FormatTokens(m.BillingTokens) }),
		render.NewNumberColumn("Cost", func(m ModeAmount) string { return render.FormatOptional(m.CostUSD, render.FormatUSD) }),
		render.NewTextColumn("Meaning", func(m ModeAmount) string { return report.ValuationModeDescriptions[m.Mode] }))
	var margin render.Markdown
	if t := r.Total; t.UnknownTTLMarginUSD > 0 {
		margin = render.Textf("Cache writes of unknown lifetime are counted at the five-minute rate. At the one-hour rate, the total would be %s.",
			render.FormatUSD(t.CostOrZero()+t.UnknownTTLMarginUSD))
	}
	d.Paragraph(render.Textf("The price table is dated %s.", sqlv1.PricesDate), margin)
	r.writeComparisons(d)
	r.writeMissingPrices(d)
	r.writeUnmatchedPriceRows(d)
}

func (r *Report) writeComparisons(d *render.Document) {
	disagreements := slices.DeleteFunc(slices.Clone(r.Comparisons), func(p PriceComparison) bool { return !p.Disagrees })
	if len(disagreements) == 0 {
		if len(r.Comparisons) > 0 {
			d.Paragraph("Where the clients give a cost of their own, ours is within 1% of it for every model.")
		}
		return
	}
	d.Paragraph("For the same tokens, our price and the client's own differ by more than 1% here. Either may be out of date.", describeTruncation(disagreements))
	render.Table(d, limitRows(disagreements),
		render.NewTextColumn("Source", func(p PriceComparison) string { return p.Source }),
		render.NewTextColumn("Model", func(p PriceComparison) string { return report.FormatName(p.Model) }),
		render.NewTextColumn("Compared on", func(p PriceComparison) string { return p.Basis }),
		render.NewNumberColumn("Ours", func(p PriceComparison) string { return render.FormatUSD(p.OurUSD) }),
		render.NewNumberColumn("Client's", func(p PriceComparison) string { return render.FormatUSD(p.ClientUSD) }),
		render.NewNumberColumn("Difference", func(p PriceComparison) string { return render.FormatSignedUSD(p.OurUSD - p.ClientUSD) }))
}

func (r *Report) writeMissingPrices(d *render.Document) {
	if len(r.Missing) == 0 {
		return
	}
	d.Section("Missing prices")
	render.Table(d, r.Missing,
		render.NewTextColumn("Reason", func(m MissingPrice) string { return m.Reason }),
		render.NewTextColumn("Model", func(m MissingPrice) string { return report.FormatName(m.Model) }),
		render.NewTextColumn("Provider", func(m MissingPrice) string { return m.Provider }),
		render.NewTextColumn("Modifier", func(m MissingPrice) string { return m.Modifier }),
		render.NewNumberColumn("Calls", func(m MissingPrice) string { return render.FormatCount(m.Calls) }),
		render.NewNumberColumn("Tokens not covered", func(m MissingPrice) string { return render.FormatCount(m.UncoveredTokens) }),
		render.NewTextColumn("Fix", MissingPrice.describeFix))
	lines := []string{prices.FormatLine(prices.Columns)}
	for _, m := range r.Missing {
		if m.FixLine != "" && !slices.Contains(lines, m.FixLine) {
			lines = append(lines, m.FixLine)
		}
	}
	if len(lines) > 1 {
		d.Textf("Put these lines in %s, with rates in dollars per million tokens for the words in capitals; leave empty what you do not know. "+
			"Alternatively, `ingest prices --update` imports them from a public catalogue.", r.pricesFile)
		d.Code(lines...)
	}
}

func (m MissingPrice) describeFix() string {
	switch {
	case m.FixLine != "" && m.PriceOrigin == prices.OriginUser:
		return "replace your line " + render.FormatOptional(m.PriceLine, render.FormatCount)
	case m.FixLine != "":
		return "add a line"
	case strings.HasSuffix(m.Reason, "-unknown"):
		return "none: the log does not say"
	default:
		return "none: a prices file has no such column"
	}
}
