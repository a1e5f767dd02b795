package cache

import (
	"context"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
	"github.com/tokenlake/tokenlake/schema"
)

// LedgerCache is what sid-code's own /cache shows, for its users to compare.
type LedgerCache struct {
	Overall           LedgerUsage   `json:"overall"`
	ExcludedUntrusted int64         `json:"excluded_untrusted"`
	WithoutHost       int64         `json:"without_host"`
	Sparkline         string        `json:"sparkline"`
	Periods           []LedgerUsage `json:"periods"`
	Models            []LedgerUsage `json:"models"`
}

// LedgerUsage is a row of the query cache/ledger_groups.
type LedgerUsage struct {
	Key        string   `json:"key,omitempty"`
	Sessions   int64    `json:"sessions"`
	Prompt     int64    `json:"prompt"`
	CacheRead  int64    `json:"cache_read"`
	HitRate    *float64 `json:"hit_rate"`
	CostUSD    float64  `json:"cost_usd"`
	SavingsUSD float64  `json:"savings_usd"`
}

// loadLedgerCache returns nil where there is no ledger.
func loadLedgerCache(ctx context.Context, session *warehouse.Session, options Options) (*LedgerCache, error) {
	if !session.HasSourceRows(schema.ClientTotals, "sid-code") {
		return nil, nil
	}
	rows, err := warehouse.QueryRows[struct {
		Section     string `json:"section"`
		WithoutHost int64  `json:"without_host"`
		LedgerUsage
	}](ctx, session, "cache/ledger_groups", options)
	if len(rows) == 0 {
		return nil, err
	}
	l := &LedgerCache{Periods: []LedgerUsage{}, Models: []LedgerUsage{}}
	var rates []float64
	for _, row := range rows {
		switch row.Section {
		case "period":
			if l.Periods = append(l.Periods, row.LedgerUsage); row.HitRate != nil {
				rates = append(rates, *row.HitRate)
			}
		case "model":
			l.Models = append(l.Models, row.LedgerUsage)
		case "total":
			l.Overall, l.WithoutHost = row.LedgerUsage, row.WithoutHost
		default:
			l.ExcludedUntrusted = row.Sessions
		}
	}
	l.Sparkline = render.FormatSparkline(rates)
	return l, err
}

func (l *LedgerCache) write(d *render.Document) {
	if l == nil || l.Overall.HitRate == nil {
		return
	}
	d.Section("As sid-code counts it")
	var untrusted, withoutHost render.Markdown
	if l.ExcludedUntrusted > 0 {
		untrusted = render.Textf("It excludes %s on untrusted gateways.", render.FormatPlural(l.ExcludedUntrusted, "row"))
	}
	if l.WithoutHost > 0 {
		withoutHost = render.Textf("It includes %s whose gateway is not named, and so cannot be checked.", render.FormatPlural(l.WithoutHost, "row"))
	}
	d.Paragraph(render.Textf("Its `/cache` gives a hit rate of %s over %s, with %s saved and %s spent.",
		render.FormatPercent(100**l.Overall.HitRate), render.FormatPlural(l.Overall.Sessions, "ledger row"),
		render.FormatUSD(l.Overall.SavingsUSD), render.FormatUSD(l.Overall.CostUSD)), untrusted, withoutHost,
		"It counts a resumed session again, and a call that cost more than it saved as saving nothing.")
}
