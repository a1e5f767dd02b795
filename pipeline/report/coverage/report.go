// Package coverage reports how complete the tokens and prices are.
package coverage

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/report/reconcile"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
	"github.com/tokenlake/tokenlake/schema"
)

// maxListedRows limits each list of problems on the page. JSON and CSV have all rows.
const maxListedRows = 10

// Report is the coverage report. Each list holds the rows of one view.
type Report struct {
	Total              *Totals               `json:"total"`
	Modes              []ModeAmount          `json:"modes"`
	Missing            []MissingPrice        `json:"missing"`
	UnmatchedPriceRows []UnmatchedPriceRow   `json:"unmatched_price_rows"`
	Comparisons        []PriceComparison     `json:"price_comparisons"`
	ClientTotals       []TotalsComparison    `json:"client_totals"`
	WithoutUsage       []SessionWithoutUsage `json:"sessions_without_usage"`
	Sources            []SourceHealth        `json:"sources"`
	Skips              []SkippedLines        `json:"skipped"`
	Resume             *ResumeSummary        `json:"resume"` // nil without attempts
	Reconciliation     []reconcile.Group     `json:"reconciliation"`
	report.Warnings

	pricesFile string
}

// Totals is the row of coverage_totals.
type Totals struct {
	report.Totals
	ReportedTokens         int64   `json:"reported_tokens"`
	DerivedTokens          int64   `json:"derived_tokens"`
	LowerBoundCalls        int64   `json:"lower_bound_calls"`
	LowerBoundOutputTokens int64   `json:"lower_bound_output_tokens"`
	UnknownTTLMarginUSD    float64 `json:"unknown_ttl_margin_usd"`
}

// SessionWithoutUsage is a row of sessions_without_usage.
type SessionWithoutUsage struct {
	Source    string     `json:"source"`
	SessionID string     `json:"session_id"`
	Project   string     `json:"project"`
	StartedAt *time.Time `json:"started_at"`
	File      string     `json:"file"`
}

// Load returns the report coverage.
func Load(ctx context.Context, session *warehouse.Session) (*Report, error) {
	r := &Report{pricesFile: session.Config.Prices, ClientTotals: []TotalsComparison{}, Skips: []SkippedLines{}}
	var group errgroup.Group
	warehouse.LoadRow(ctx, &group, session, &r.Total, "coverage/total", nil)
	group.Go(func() error { return r.loadMissingPrices(ctx, session) })
	warehouse.LoadRows(ctx, &group, session, &r.Modes, "coverage/modes", nil)
	warehouse.LoadRows(ctx, &group, session, &r.UnmatchedPriceRows, "coverage/unmatched_price_rows", nil)
	warehouse.LoadRows(ctx, &group, session, &r.Comparisons, "coverage/price_comparisons", nil)
	warehouse.LoadRows(ctx, &group, session, &r.WithoutUsage, "coverage/sessions_without_usage", nil)
	warehouse.LoadRows(ctx, &group, session, &r.Sources, "coverage/sources", nil)
	if session.HasRows(schema.ClientTotals) {
		warehouse.LoadRows(ctx, &group, session, &r.ClientTotals, "coverage/client_totals", nil)
	}
	if session.HasRows(schema.SkippedRecords) {
		warehouse.LoadRows(ctx, &group, session, &r.Skips, "coverage/skips", nil)
	}
	if session.HasRows(schema.ResumeAttempts) {
		group.Go(func() error { return r.loadResumeSummary(ctx, session) })
	}
	group.Go(func() error {
		reconciled, err := reconcile.Load(ctx, session)
		if err == nil {
			r.Reconciliation = reconciled.Totals
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	if r.Total != nil {
		r.Notices = report.ListUnpricedNotices(r.Total.HighUnpricedPct)
	}
	r.Notices = append(r.Notices, listExcessNotices(r.ClientTotals)...)
	return r, nil
}

// ListCSVTables implements report.Report.
func (r *Report) ListCSVTables() []render.CSVTable {
	var total []Totals
	if r.Total != nil {
		total = append(total, *r.Total)
	}
	return []render.CSVTable{
		render.NewCSVTable(total).WithTitle("total"), render.NewCSVTable(r.Modes).WithTitle("modes"), render.NewCSVTable(r.Missing).WithTitle("missing"),
		render.NewCSVTable(r.Comparisons).WithTitle("price_comparisons"), render.NewCSVTable(r.ClientTotals).WithTitle("client_totals"),
		render.NewCSVTable(r.WithoutUsage).WithTitle("sessions_without_usage"), render.NewCSVTable(r.Sources).WithTitle("sources"),
		render.NewCSVTable(r.Skips).WithTitle("skipped"), render.NewCSVTable(r.listResumeOutcomes()).WithTitle("resume"),
		render.NewCSVTable(r.UnmatchedPriceRows).WithTitle("unmatched_price_rows"),
	}
}

// WriteMarkdown implements report.Report.
func (r *Report) WriteMarkdown(d *render.Document) {
	d.Title("Coverage")
	if r.Total == nil {
		d.Paragraph(report.NoDataMessage)
	} else {
		d.Paragraph(r.Total.describeHeadline(), report.ListPriceNote)
	}
	d.Bullets(r.listWarnings()...)
	if r.Total != nil {
		r.writePrices(d)
	}
	r.writeTokens(d)
	if len(r.Reconciliation) > 0 {
		d.Section("The providers' statements")
		d.Paragraph(append(report.MapRows(r.Reconciliation, reconcile.Group.Summarize), "`report reconcile` has the details.")...)
	}
	r.writeSources(d)
	r.writeResumeSummary(d)
}

func (t *Totals) describeHeadline() render.Markdown {
	if t.CostUSD == nil {
		return render.Textf("None of the %s tokens has a price.", render.FormatTokens(t.BillingTokens))
	}
	bound := ""
	if t.CoveredTokens < t.BillingTokens {
		bound = "at least "
	}
	return render.Textf("%s of the %s tokens are priced, and they cost %s%s.",
		render.FormatPercent(t.CoveragePct), render.FormatTokens(t.BillingTokens), bound, render.FormatUSD(*t.CostUSD))
}

func (r *Report) writeTokens(d *render.Document) {
	if r.Total == nil && len(r.WithoutUsage) == 0 {
		return
	}
	d.Section("Tokens")
	t := r.Total
	if t == nil {
		t = &Totals{}
	}
	unavailable := [3]string{"unavailable", "none", "every active session has usage"}
	if n := len(r.WithoutUsage); n > 0 {
		unavailable[1], unavailable[2] = "unknown", render.FormatPlural(n, "session")+" with activity and no usage"
	}
	render.Table(d, [][3]string{
		{"reported", render.FormatCount(t.ReportedTokens), "read from a call's own record"},
		{"derived", render.FormatCount(t.DerivedTokens), "differences of running totals"},
		unavailable,
	},
		render.NewTextColumn("Provenance", func(row [3]string) string { return row[0] }),
		render.NewNumberColumn("Tokens", func(row [3]string) string { return row[1] }),
		render.NewTextColumn("Meaning", func(row [3]string) string { return row[2] }))
	var lowerBound render.Markdown
	if t.LowerBoundCalls > 0 {
		lowerBound = render.Textf("For %s, the log has only an early count of the output. Those %s are a lower bound.",
			render.FormatPlural(t.LowerBoundCalls, "call"), render.FormatPlural(t.LowerBoundOutputTokens, "token"))
	}
	d.Paragraph(t.DescribeUnlogged(), lowerBound)
	r.writeClientTotals(d)
	r.writeSessionsWithoutUsage(d)
}

func (r *Report) writeSessionsWithoutUsage(d *render.Document) {
	if len(r.WithoutUsage) == 0 {
		return
	}
	d.Section("Sessions without usage")
	listed := limitRows(r.WithoutUsage)
	render.Table(d, listed,
		render.NewTextColumn("Session", report.NewSessionLabeler(listed, func(s SessionWithoutUsage) string { return s.SessionID })),
		render.NewTextColumn("Started", func(s SessionWithoutUsage) string { return render.FormatOptional(s.StartedAt, report.FormatDateTime) }),
		render.NewTextColumn("Source", func(s SessionWithoutUsage) string { return s.Source }),
		render.NewTextColumn("Project", report.NewProjectLabeler(listed, func(s SessionWithoutUsage) string { return s.Project })))
	d.Paragraph(describeTruncation(r.WithoutUsage), "No total includes them. A session that was stopped before its first response is also listed.")
}

func limitRows[T any](rows []T) []T { return report.LimitRows(rows, maxListedRows) }

func describeTruncation[T any](rows []T) render.Markdown {
	return report.IncludeIf(len(rows) > maxListedRows,
		render.Textf("These are %d of %s; `--format csv` lists all.", maxListedRows, render.FormatCount(len(rows))))
}
