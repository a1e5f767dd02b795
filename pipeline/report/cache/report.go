// Package cache reports the prompt cache's hit rate, savings and breaks.
package cache

import (
	"context"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

// Usage is a row of the query cache/groups.
type Usage struct {
	Section          string   `json:"section"`
	Key              string   `json:"key,omitempty"` // the period or the model
	Calls            int64    `json:"calls"`
	PromptTokens     int64    `json:"prompt_tokens"`
	CacheReadTokens  int64    `json:"cache_read_tokens"`
	CacheWriteTokens int64    `json:"cache_write_tokens"`
	HitPct           *float64 `json:"hit_pct"`
	SavedUSD         *float64 `json:"saved_usd"`
	CoveragePct      float64  `json:"coverage_pct"`
	Provider         string   `json:"provider,omitempty"`
	GoodHitPct       *float64 `json:"good_hit_pct,omitempty"`
	Verdict          string   `json:"verdict,omitempty"`
}

// Report is the report on hit rates.
type Report struct {
	Period          string       `json:"period"`
	Total           Usage        `json:"total"`
	Sparkline       string       `json:"sparkline"`
	Periods         []Usage      `json:"periods"`
	Models          []Usage      `json:"models"`
	UntrustedTokens int64        `json:"untrusted_prompt_tokens"`
	SidCode         *LedgerCache `json:"sid_code,omitempty"`

	rows []Usage
}

// Options configures Load.
type Options struct {
	Period string // day, week or month
}

// Load returns the report on hit rates.
func Load(ctx context.Context, session *warehouse.Session, options Options) (*Report, error) {
	rows, err := warehouse.QueryRows[Usage](ctx, session, "cache/groups", options)
	if err != nil {
		return nil, err
	}
	c := &Report{rows: rows, Period: options.Period, Total: Usage{Section: "total"}, Periods: []Usage{}, Models: []Usage{}}
	var rates []float64
	for _, row := range rows {
		switch row.Section {
		case "period":
			c.Periods, rates = append(c.Periods, row), append(rates, *row.HitPct/100)
		case "model":
			c.Models = append(c.Models, row)
		case "total":
			c.Total = row
		default:
			c.UntrustedTokens = row.PromptTokens
		}
	}
	c.Sparkline = render.FormatSparkline(rates)
	c.SidCode, err = loadLedgerCache(ctx, session, options)
	return c, err
}

// ListCSVTables implements report.Report.
func (c *Report) ListCSVTables() []render.CSVTable {
	return []render.CSVTable{render.NewCSVTable(c.rows)}
}

// WriteMarkdown implements report.Report.
func (c *Report) WriteMarkdown(d *render.Document) {
	d.Title("Prompt cache by " + c.Period)
	var untrusted render.Markdown
	if c.UntrustedTokens > 0 {
		untrusted = render.Textf("Excluded: %s prompt tokens through gateways that the client marked untrusted.", render.FormatTokens(c.UntrustedTokens))
	}
	if c.Total.HitPct == nil {
		d.Paragraph(report.NoDataMessage, untrusted)
		return
	}
	d.Paragraph(render.Textf("The cache served **%s** of %s prompt tokens.", render.FormatPercent(*c.Total.HitPct), render.FormatTokens(c.Total.PromptTokens)),
		c.Total.describeSaving(), untrusted)
	if c.Sparkline != "" {
		d.Textf("Hit rate by %s: %s", c.Period, c.Sparkline)
	}
	render.Table(d, c.Periods, slices.Concat(
		[]render.Column[Usage]{newPeriodColumn(c.Period, func(u Usage) string { return u.Key })}, c.listColumns())...)
	d.Section("By model")
	render.Table(d, c.Models, slices.Concat(
		[]render.Column[Usage]{render.NewTextColumn("Model", func(u Usage) string { return report.FormatName(u.Key) })}, c.listColumns(),
		[]render.Column[Usage]{
			render.NewNumberColumn("Good from", func(u Usage) string { return render.FormatOptional(u.GoodHitPct, render.FormatPercent) }),
			render.NewTextColumn("Verdict", func(u Usage) string { return u.Verdict }),
		})...)
	d.Paragraph("`--breaks` lists where the cache broke, and `--history` counts the causes.", report.ListPriceNote)
	c.SidCode.write(d)
}

func (u Usage) describeSaving() render.Markdown {
	switch {
	case u.SavedUSD == nil:
		return "None of them has a cache price."
	case *u.SavedUSD < 0:
		return render.Textf("It cost **%s** more than sending them uncached, because too little of what was written was read (%s priced).",
			render.FormatUSD(-*u.SavedUSD), render.FormatPercent(u.CoveragePct))
	default:
		return render.Textf("It saved **%s** against sending them uncached, after the cost of writing (%s priced).",
			render.FormatUSD(*u.SavedUSD), render.FormatPercent(u.CoveragePct))
	}
}

func (c *Report) listColumns() []render.Column[Usage] {
	columns := []render.Column[Usage]{
		render.NewNumberColumn("Prompt", func(u Usage) string { return render.FormatTokens(u.PromptTokens) }),
		render.NewNumberColumn("Cache read", func(u Usage) string { return render.FormatTokens(u.CacheReadTokens) }),
		render.NewNumberColumn("Cache write", func(u Usage) string { return render.FormatTokens(u.CacheWriteTokens) }),
		render.NewNumberColumn("Hit rate", func(u Usage) string { return render.FormatOptional(u.HitPct, render.FormatPercent) }),
		render.NewNumberColumn("Saved", func(u Usage) string { return render.FormatOptional(u.SavedUSD, render.FormatUSD) }),
	}
	if c.Total.CoveragePct < 100 {
		columns = append(columns, render.NewNumberColumn("Priced", func(u Usage) string { return render.FormatPercent(u.CoveragePct) }))
	}
	return columns
}

func newPeriodColumn[T any](period string, getKey func(T) string) render.Column[T] {
	return render.NewTextColumn(strings.ToUpper(period[:1])+period[1:], func(row T) string { return report.FormatWeek(getKey(row)) })
}
