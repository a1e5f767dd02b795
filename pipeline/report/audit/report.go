// Package audit reports why a session was expensive, and which cost was avoidable.
package audit

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

// Report is the audit of one session.
type Report struct {
	report.SessionKey
	Causes     []Cause      `json:"causes"`
	Facts      Facts        `json:"facts"`
	Waste      SessionWaste `json:"waste"`
	Hypotheses Hypotheses   `json:"hypotheses"`

	showSwob bool
}

// Options configures Load.
type Options struct {
	Session  string // see report.FindSession
	ShowSwob bool   // adds Swob's score and findings to the page
}

// SessionWaste is a session's avoidable cost, and its causes.
type SessionWaste struct {
	Avoidable
	Causes []WasteCause `json:"causes"`
}

// Load returns the audit of one session.
func Load(ctx context.Context, session *warehouse.Session, options Options) (*Report, error) {
	key, err := report.FindSession(ctx, session, options.Session)
	if err != nil {
		return nil, err
	}
	session = report.SelectSession(session, key)
	a := &Report{SessionKey: key, showSwob: options.ShowSwob}
	var group errgroup.Group
	var amounts *Avoidable
	warehouse.LoadRow(ctx, &group, session, &amounts, "audit/session_waste", nil)
	warehouse.LoadRows(ctx, &group, session, &a.Waste.Causes, "audit/waste_causes", nil)
	warehouse.LoadRows(ctx, &group, session, &a.Causes, "audit/causes", nil)
	a.Facts.load(ctx, &group, session)
	a.Hypotheses.load(ctx, &group, session)
	if err := group.Wait(); err != nil {
		return nil, err
	}
	if amounts != nil {
		a.Waste.Avoidable = *amounts
	}
	if a.Hypotheses.Verdict != nil {
		a.Hypotheses.describe(&a.Facts)
	}
	return a, nil
}

// WriteMarkdown implements report.Report.
func (a *Report) WriteMarkdown(d *render.Document) {
	cost := a.Facts.Cost
	formatLocation := report.NewLocationLabeler(cost.File)
	d.Title("Audit of session " + a.SessionID)
	project := report.NewProjectLabeler([]string{cost.Project}, report.FormatText)(cost.Project)
	price := render.Textf("It cost **%s**, for %s.", cost.FormatCost(), cost.FormatCalls())
	if cost.CostUSD == nil {
		price = render.Textf("It made %s, with no price.", cost.FormatCalls())
	}
	d.Paragraph(render.Textf("A session of %s%s, from %s to %s.", a.Source, report.IncludeIf(cost.Project != "", render.Textf(" in %s", project)),
		render.FormatOptional(cost.StartedAt, report.FormatDateTime), render.FormatOptional(cost.EndedAt, report.FormatDateTime)), price)
	d.Paragraph(cost.DescribeValuation(), cost.DescribeUnlogged(), report.ListPriceNote)
	if cost.Line != nil {
		d.Textf("Line numbers are of %s.", report.AbbreviateHome(cost.File))
	}

	writeCauses(d, a.Causes, formatLocation)
	a.Hypotheses.writeWarnings(d, formatLocation)

	d.Section("Avoidable cost, estimated")
	a.Waste.write(d, "")
	writeWasteCauses(d, a.Waste.Causes, render.NewTextColumn("Most expensive", func(c WasteCause) string { return formatLocation(c.LogLocation) }))

	a.Facts.write(d, formatLocation)
	if a.showSwob {
		a.Hypotheses.write(d, formatLocation)
	}
}

// ListCSVTables implements report.Report.
func (a *Report) ListCSVTables() []render.CSVTable {
	return []render.CSVTable{
		render.NewCSVTable(a.Facts.Measures).WithTitle("Facts"),
		render.NewCSVTable(a.Facts.costParts).WithTitle("Cost"),
		render.NewCSVTable(a.Facts.Context).WithTitle("Context"),
		render.NewCSVTable(a.Facts.Tools).WithTitle("Tools"),
		render.NewCSVTable(a.Waste.Causes).WithTitle("Avoidable cost, estimated"),
		render.NewCSVTable(a.Hypotheses.Items).WithTitle("Hypotheses, " + a.Hypotheses.RuleVersion),
		render.NewCSVTable(a.Hypotheses.Signals).WithTitle("Signals, " + a.Hypotheses.RuleVersion),
		render.NewCSVTable(a.Causes).WithTitle("Causes"),
	}
}
