// Package status reports the current state in one line, for a status bar.
package status

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tokenlake/tokenlake/pipeline/calendar"
	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/report/budget"
	"github.com/tokenlake/tokenlake/pipeline/report/limits"
	"github.com/tokenlake/tokenlake/pipeline/report/periodic"
	"github.com/tokenlake/tokenlake/pipeline/report/usage"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
	"github.com/tokenlake/tokenlake/schema"
)

// OpenWindow is the last reading of a limit whose window is open.
type OpenWindow struct {
	limits.Limit
	UsedPct  float64   `json:"used_pct"`
	ResetsAt time.Time `json:"resets_at"`
}

// Report is the report status.
type Report struct {
	Line    string                `json:"line"`
	Today   *report.Totals        `json:"today"` // nil without spend
	Blocks  []usage.Block         `json:"blocks"`
	Windows []OpenWindow          `json:"windows"`
	Budget  *budget.Status        `json:"budget"` // the most used one; nil without budgets
	Savers  []report.SaverSummary `json:"savers"` // since Monday
}

// Load returns the report status. All of its queries use one session, so they share the relations of spend.
func Load(ctx context.Context, session *warehouse.Session) (*Report, error) {
	today := calendar.NewDate(session.Now)
	week := warehouse.Period{Since: today.Monday().Start(session.Zone), Until: today.Monday().AddDays(7).Start(session.Zone)}
	session, err := periodic.PrunePartitions(ctx, session.WithScope(func(scope *warehouse.Scope) {
		scope.Period, scope.Current = warehouse.Period{Since: findFirstDay(today, *scope).Start(session.Zone)}, week
	}))
	if err != nil {
		return nil, err
	}
	r := &Report{Windows: []OpenWindow{}}
	var group errgroup.Group
	warehouse.LoadRow(ctx, &group, session, &r.Today, "status/today", struct{ Today calendar.Date }{today})
	if session.HasRows(schema.RateLimits) {
		warehouse.LoadRows(ctx, &group, session, &r.Windows, "status/open_windows", nil)
	}
	group.Go(func() (err error) {
		r.Blocks, err = usage.LoadActiveBlocks(ctx, session)
		return err
	})
	group.Go(func() error { return r.loadBudget(ctx, session) })
	group.Go(func() (err error) {
		r.Savers, err = periodic.LoadSavers(ctx, session.WithPeriod(week), session, today.Monday())
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	r.Line = r.formatLine(report.NewMeta("status", session).LastIngestAt, session.Now)
	return r, nil
}

// findFirstDay returns the first day whose spend the report needs. A window that is open on Monday can have opened on Sunday.
func findFirstDay(today calendar.Date, scope warehouse.Scope) calendar.Date {
	sunday := today.Monday().AddDays(-1)
	if len(scope.Budgets) > 0 && today.FirstOfMonth().Before(sunday) {
		return today.FirstOfMonth()
	}
	return sunday
}

func (r *Report) loadBudget(ctx context.Context, session *warehouse.Session) (err error) {
	if len(session.Scope().Budgets) > 0 {
		r.Budget, err = warehouse.QueryRow[budget.Status](ctx, session, "status/budget", nil)
	}
	return err
}

// WriteMarkdown implements report.Report.
func (r *Report) WriteMarkdown(d *render.Document) { d.Code(r.Line) }

// ListCSVTables implements report.Report.
func (r *Report) ListCSVTables() []render.CSVTable {
	type row struct {
		Line string `json:"line"`
	}
	return []render.CSVTable{render.NewCSVTable([]row{{r.Line}})}
}
