package compare

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
)

// WriteMarkdown implements report.Report.
func (r *Report) WriteMarkdown(d *render.Document) {
	d.Title("Comparison: " + r.Before.formatPeriod() + " and " + r.After.formatPeriod())
	if r.Before.BillingTokens+r.After.BillingTokens == 0 {
		d.Paragraph("Neither period has a call that matches the filters.")
		return
	}
	type measure struct {
		title  string
		format func(PeriodSpend) string
	}
	formatMean := func(tokens float64) string { return render.FormatTokens(int64(math.Round(tokens))) }
	render.Table(d, []measure{
		{"Days", func(p PeriodSpend) string { return strings.TrimSuffix(strconv.FormatFloat(p.Days, 'f', 1, 64), ".0") }},
		{"Cost", PeriodSpend.FormatCost},
		{"Cost per day", func(p PeriodSpend) string { return render.FormatOptional(p.USDPerDay, render.FormatUSD) }},
		{"Sessions", func(p PeriodSpend) string { return render.FormatCount(p.Sessions) }},
		{"Calls", func(p PeriodSpend) string { return render.FormatCount(p.Calls) }},
		{"Cost per call", func(p PeriodSpend) string { return render.FormatOptional(p.USDPerCall, render.FormatUSD) }},
		{"Prompt tokens per call", func(p PeriodSpend) string { return render.FormatOptional(p.PromptTokensPerCall, formatMean) }},
		{"Output tokens per call", func(p PeriodSpend) string { return render.FormatOptional(p.OutputTokensPerCall, formatMean) }},
		{"Cache hit rate", func(p PeriodSpend) string { return render.FormatOptional(p.CacheHitPct, render.FormatPercent) }},
		{"Tokens priced", func(p PeriodSpend) string { return render.FormatPercent(p.CoveragePct) }},
	},
		render.NewTextColumn("Measure", func(m measure) string { return m.title }),
		render.NewNumberColumn("Before", func(m measure) string { return m.format(r.Before) }),
		render.NewNumberColumn("After", func(m measure) string { return m.format(r.After) }))
	r.Effects.write(d)
	d.Paragraph("This comparison is observational. The work differed between the two periods too, so it does not show what a tool or a setting caused.",
		report.ListPriceNote)
}

func (e *Effects) write(d *render.Document) {
	type effect struct {
		title string
		usd   float64
	}
	effects := []effect{
		{"Volume: the number of calls", e.VolumeUSD},
		{"Context size: prompt tokens per call", e.ContextSizeUSD},
		{"Output size: output tokens per call", e.OutputSizeUSD},
		{"Model mix and prices", e.ModelMixUSD},
		{"Cache: reads and writes", e.CacheUSD},
		{"Unlogged calls, searches and client-priced calls", e.OtherUSD},
	}
	d.Section("Where the change comes from")
	render.Table(d, append(slices.DeleteFunc(effects, func(row effect) bool { return row.usd == 0 }), effect{"Total", e.ChangeUSD}),
		render.NewTextColumn("Factor", func(row effect) string { return row.title }),
		render.NewNumberColumn("Effect on cost", func(row effect) string { return render.FormatSignedUSD(row.usd) }))
}

func (p PeriodSpend) formatPeriod() string {
	first, last := report.FormatDate(p.Since), report.FormatDate(p.Until.Add(-time.Nanosecond))
	if first == last {
		return first
	}
	return first + " to " + last
}
