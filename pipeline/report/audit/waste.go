package audit

import (
	"cmp"
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

// Avoidable is the estimated part of a cost that need not have been spent.
type Avoidable struct {
	LargeResultsUSD  *float64 `json:"large_results_usd"`
	RepeatedReadsUSD *float64 `json:"repeated_reads_usd"`
	IdleGapsUSD      *float64 `json:"idle_gaps_usd"`
	AvoidableUSD     *float64 `json:"avoidable_usd"`
}

// WasteCause is a row of the model int_waste_causes. Its session and location are those of the most expensive case.
type WasteCause struct {
	Kind            string   `json:"kind"`
	ToolName        string   `json:"tool_name,omitempty"`
	ToolClass       string   `json:"tool_class,omitempty"`
	Command         string   `json:"command,omitempty"`
	OccurrenceCount int64    `json:"times"`
	Tokens          int64    `json:"tokens"`
	CostUSD         *float64 `json:"cost_usd"`
	SessionID       string   `json:"session_id"`
	report.LogLocation
}

// WastefulSession is a row of the view waste_by_session.
type WastefulSession struct {
	report.SessionKey
	Project       string     `json:"project"`
	StartedAt     *time.Time `json:"started_at"`
	CallCount     int64      `json:"calls"`
	LoggedCostUSD *float64   `json:"logged_cost_usd"`
	BillingTokens int64      `json:"billing_tokens"`
	CoveredTokens int64      `json:"covered_tokens"`
	CoveragePct   *float64   `json:"coverage_pct"`
	Avoidable
}

// WasteRanking is the period's sessions by avoidable cost.
type WasteRanking struct {
	RuleVersion   string   `json:"rule_version"`
	SessionCount  int64    `json:"session_count"`
	LoggedCostUSD *float64 `json:"logged_cost_usd"`
	CoveragePct   *float64 `json:"coverage_pct"`
	Avoidable
	Sessions []WastefulSession `json:"sessions"`
	Causes   []WasteCause      `json:"causes"`

	wastefulSessionCount int
}

// LoadRanking returns the top sessions by avoidable cost, or all of them if top is 0.
func LoadRanking(ctx context.Context, session *warehouse.Session, top uint) (*WasteRanking, error) {
	var w *WasteRanking
	var sessions []WastefulSession
	var causes []WasteCause
	var group errgroup.Group
	warehouse.LoadRow(ctx, &group, session, &w, "audit/waste_total", nil)
	warehouse.LoadRows(ctx, &group, session, &sessions, "audit/wasteful_sessions", nil)
	warehouse.LoadRows(ctx, &group, session, &causes, "audit/waste_causes", nil)
	if err := group.Wait(); err != nil {
		return nil, err
	}
	w.Sessions, w.wastefulSessionCount, w.Causes = report.LimitRows(sessions, top), len(sessions), causes
	return w, nil
}

// ListCSVTables implements report.Report.
func (w *WasteRanking) ListCSVTables() []render.CSVTable {
	return []render.CSVTable{render.NewCSVTable(w.Sessions), render.NewCSVTable(w.Causes).MarkOptional("causes")}
}

// WriteMarkdown implements report.Report.
func (w *WasteRanking) WriteMarkdown(d *render.Document) {
	d.Title("Sessions by avoidable cost")
	if w.SessionCount == 0 {
		d.Paragraph("No logged calls match, and a session's totals alone show no waste. Run `ingest` to fill the lake, or widen the filters.")
		return
	}
	var cost render.Markdown
	if w.LoggedCostUSD != nil {
		cost = render.Textf("The logged calls of %s cost %s, with %s of their tokens priced.",
			render.FormatPlural(w.SessionCount, "session"), render.FormatUSD(*w.LoggedCostUSD), render.FormatOptional(w.CoveragePct, render.FormatPercent))
	}
	w.write(d, cost)
	newAmountColumn := func(header string, getUSD func(WastefulSession) *float64) render.Column[WastefulSession] {
		return render.NewNumberColumn(header, func(s WastefulSession) string { return formatOrUnavailable(getUSD(s), render.FormatUSD) })
	}
	render.Table(d, w.Sessions,
		render.NewTextColumn("Session", report.NewSessionLabeler(w.Sessions, func(s WastefulSession) string { return s.SessionID })),
		render.NewTextColumn("Started", func(s WastefulSession) string { return render.FormatOptional(s.StartedAt, report.FormatDateTime) }),
		render.NewTextColumn("Source", func(s WastefulSession) string { return s.Source }),
		render.NewTextColumn("Project", report.NewProjectLabeler(w.Sessions, func(s WastefulSession) string { return s.Project })),
		newAmountColumn("Logged cost", func(s WastefulSession) *float64 { return s.LoggedCostUSD }),
		render.NewNumberColumn("Priced", func(s WastefulSession) string {
			if s.CoveragePct == nil || *s.CoveragePct == 100 {
				return ""
			}
			return render.FormatPercent(*s.CoveragePct)
		}),
		newAmountColumn("Avoidable", func(s WastefulSession) *float64 { return s.AvoidableUSD }),
		newAmountColumn("Large results", func(s WastefulSession) *float64 { return s.LargeResultsUSD }),
		newAmountColumn("Repeated reads", func(s WastefulSession) *float64 { return s.RepeatedReadsUSD }),
		newAmountColumn("Idle gaps", func(s WastefulSession) *float64 { return s.IdleGapsUSD }))
	d.Paragraph(report.FormatTruncationNote(len(w.Sessions), w.wastefulSessionCount, render.FormatPlural(w.wastefulSessionCount, "session")+" with avoidable cost"))
	if len(w.Causes) > 0 {
		d.Section("Causes")
		label := report.NewSessionLabeler(w.Causes, func(c WasteCause) string { return c.SessionID })
		writeWasteCauses(d, w.Causes, render.NewTextColumn("Most expensive in", label))
		d.Paragraph("`report audit SESSION` shows the evidence.", report.ListPriceNote)
	}
}

// write states the amounts, and what each is an estimate of.
func (a Avoidable) write(d *render.Document, opening render.Markdown) {
	if a.AvoidableUSD == nil {
		d.Paragraph(opening, "The avoidable cost is unavailable: no logged call has a list price.")
		return
	}
	amount, unavailableNote := render.Markdown("No avoidable cost was found."), render.Markdown("")
	if *a.AvoidableUSD > 0 {
		amount = render.Textf("By our estimate, up to **%s** of the cost was avoidable.", render.FormatUSD(*a.AvoidableUSD))
	}
	if a.LargeResultsUSD == nil {
		unavailableNote = "Large results and repeated reads are unavailable: the logs do not show what tools returned."
	}
	describePart := func(usd *float64, cause string) render.Markdown {
		if usd == nil || *usd == 0 {
			return ""
		}
		return render.Textf("%s for %s.", render.FormatUSD(*usd), cause)
	}
	d.Paragraph(opening, amount, unavailableNote)
	d.Bullets(
		describePart(a.LargeResultsUSD, "large tool results, which every later call paid for again until a compaction"),
		describePart(a.RepeatedReadsUSD, "files read again while they were still in the context"),
		describePart(a.IdleGapsUSD, "rewriting a cache that had expired in an idle gap"))
}

func writeWasteCauses(d *render.Document, causes []WasteCause, example render.Column[WasteCause]) {
	render.Table(d, report.LimitRows(causes, maxTableRows),
		render.NewTextColumn("Cause", WasteCause.formatLabel),
		render.NewNumberColumn("Times", func(c WasteCause) string { return render.FormatCount(c.OccurrenceCount) }),
		render.NewNumberColumn("Tokens", func(c WasteCause) string { return render.FormatTokens(c.Tokens) }),
		render.NewNumberColumn("Cost", func(c WasteCause) string { return formatOrUnavailable(c.CostUSD, render.FormatUSD) }),
		example)
	writeOmittedCount(d, len(causes))
}

// Values of waste.kind.
const (
	repeatedRead = "repeated-read"
	idleGap      = "idle-gap"
)

func (c WasteCause) formatLabel() string {
	switch c.Kind {
	case repeatedRead:
		return "Repeated reads"
	case idleGap:
		return "Idle gaps"
	default:
		return "Large results of " + cmp.Or(c.Command, c.ToolName)
	}
}
