// Package periodic builds the weekly and the monthly report, from a summary of spend and from the other reports' sections.
package periodic

import (
	"github.com/tokenlake/tokenlake/pipeline/calendar"
	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/report/audit"
	"github.com/tokenlake/tokenlake/pipeline/report/budget"
	"github.com/tokenlake/tokenlake/pipeline/report/cache"
	"github.com/tokenlake/tokenlake/pipeline/report/promptcontext"
	"github.com/tokenlake/tokenlake/pipeline/report/usage"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

// Options configures Load.
type Options struct {
	Unit Unit
	// Period is last, this, a week or month such as 2026-W52 or 2026-12, or a date in it; "" is the newest with data.
	Period string
	// IsDigest shortens the page to a few lines, for a chat message.
	IsDigest bool
}

// Report is the weekly or the monthly report.
type Report struct {
	Week       string        `json:"week,omitempty"`
	Month      string        `json:"month,omitempty"`
	Start      calendar.Date `json:"start"`
	End        calendar.Date `json:"end"`
	Unfinished bool          `json:"unfinished"`
	Spend
	TopSessions []usage.Session        `json:"dearest_sessions"`
	Chargeback  []Charge               `json:"chargeback,omitempty"`
	Budget      *budget.Report         `json:"budget,omitempty"`
	Context     *promptcontext.Summary `json:"context,omitempty"`
	CacheBreaks *cache.Summary         `json:"cache_breaks,omitempty"`
	Savers      []report.SaverSummary  `json:"savers,omitempty"`
	Advice      audit.Advice           `json:"advice"`
	report.Warnings

	options Options
	// observed is the time for which the report has all data: what the filters select and every export contains, until now.
	observed          warehouse.Period
	chargebackTotal   Charge
	dataUntil         map[string]string // by user
	hasFilter         bool
	hasCalls          bool // anywhere in the lake
	hasPartialBudgets bool
}

// ListCSVTables returns the spend as one table. The parts that have other columns are written only on request.
func (r *Report) ListCSVTables() []render.CSVTable {
	tables := []render.CSVTable{
		render.NewCSVTable(r.listGroups()),
		render.NewCSVTable(r.TopSessions).MarkOptional("dearest_sessions"),
		render.NewCSVTable(r.Savers).MarkOptional("savers"),
		render.NewCSVTable(r.Advice).MarkOptional("advice"),
	}
	if r.Month != "" {
		tables = append(tables, render.NewCSVTable(r.Chargeback).MarkOptional("chargeback"))
	}
	return tables
}

// WriteMarkdown implements report.Report.
func (r *Report) WriteMarkdown(d *render.Document) {
	title := "Coding agents, " + r.options.Unit.formatTitle(r.Start, r.End)
	if r.Unfinished {
		title += " (unfinished)"
	}
	d.Title(title)
	d.Paragraph(r.summarize()...)
	if r.options.IsDigest {
		r.writeDigest(d)
		return
	}
	d.DeclareCharts(daysChartName, trendChartName, saversChartName, promptcontext.ChartName)
	if !r.Total.isEmpty() {
		d.Paragraph(report.ListPriceNote)
	}
	r.writeTimeSeries(d)
	if !r.Total.isEmpty() {
		r.writeGroupTables(d)
	}
	r.writeChargeback(d)
	r.writeBudget(d)
	if r.Context != nil {
		r.Context.WriteSection(d)
	}
	if r.CacheBreaks != nil {
		r.CacheBreaks.WriteSection(d)
	}
	r.writeSavers(d)
	r.writeCoverage(d)
	r.Advice.WriteSection(d)
}
