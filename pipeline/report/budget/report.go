// Package budget reports spend against limits and plans.
package budget

import (
	"context"
	"slices"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/calendar"
	"github.com/tokenlake/tokenlake/pipeline/config"
	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

// Status is a row of the view budget_status.
type Status struct {
	Budget         int           `json:"budget"`
	IsPlan         bool          `json:"is_plan"`
	Period         string        `json:"period"`
	Start          calendar.Date `json:"period_start"`
	End            calendar.Date `json:"period_end"`
	Project        string        `json:"project"`
	Source         string        `json:"source"`
	SessionID      string        `json:"session_id"`
	LimitUSD       float64       `json:"limit_usd"`
	SpentUSD       *float64      `json:"spent_usd"`
	RemainingUSD   *float64      `json:"remaining_usd"`
	UsedPct        *float64      `json:"used_pct"`
	Level          string        `json:"level,omitempty"`
	ProjectedUSD   *float64      `json:"projected_usd"`
	LimitReachedAt *time.Time    `json:"limit_reached_at"`
	CoveragePct    float64       `json:"coverage_pct"`
	User           string        `json:"user,omitempty"`
}

func (status Status) isExceeded() bool { return status.Level == "exceeded" }

// Report is the use of the limits and of the plans.
type Report struct {
	Limits []Status `json:"budgets"`
	Plans  []Status `json:"plans"`
	report.Warnings

	isConfigured bool
}

// IsConfigured reports whether scope has a limit or a plan.
func IsConfigured(scope warehouse.Scope) bool { return len(scope.Budgets)+len(scope.Plans) > 0 }

// Load returns the report budget. The session's period chooses the budget periods, which are counted completely.
func Load(ctx context.Context, session *warehouse.Session) (*Report, error) {
	if !IsConfigured(session.Scope()) {
		return &Report{Limits: []Status{}, Plans: []Status{}}, nil
	}
	session, err := extendToCompletePeriods(ctx, session)
	if err != nil {
		return nil, err
	}
	r, err := LoadStatus(ctx, session)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(slices.Concat(r.Limits, r.Plans), func(status Status) bool { return status.CoveragePct < 100 }) {
		if r.Notices, err = report.LoadUnpricedNotices(ctx, session); err != nil {
			return nil, err
		}
	}
	r.NeedsAttention = slices.ContainsFunc(r.Limits, Status.isExceeded)
	for _, status := range slices.Concat(r.Limits, r.Plans) {
		notice := "The lake has no user " + status.User + ", who has a budget or a plan: check the spelling."
		if status.User != "" && !slices.Contains(session.ListUsers(), status.User) && !slices.Contains(r.Notices, notice) {
			r.Notices = append(r.Notices, notice)
		}
	}
	return r, r.warnOfUnmatchedProjects(ctx, session)
}

// LoadStatus returns the use of the budgets in the scope's BudgetPeriod, by the spend in the scope's Period.
func LoadStatus(ctx context.Context, session *warehouse.Session) (*Report, error) {
	rows, err := warehouse.QueryRows[Status](ctx, session, "budget/status", nil)
	return &Report{
		Limits:       slices.DeleteFunc(slices.Clone(rows), func(status Status) bool { return status.IsPlan }),
		Plans:        slices.DeleteFunc(rows, func(status Status) bool { return !status.IsPlan }),
		isConfigured: true,
	}, err
}

// warnOfUnmatchedProjects names the limits that no call has ever counted toward. A mistyped one would always be "ok".
func (r *Report) warnOfUnmatchedProjects(ctx context.Context, session *warehouse.Session) error {
	if !slices.ContainsFunc(r.Limits, func(status Status) bool {
		return status.Project != "" && status.SpentUSD != nil && *status.SpentUSD == 0
	}) {
		return nil
	}
	unmatched, err := warehouse.QueryRows[Status](ctx, session, "budget/unmatched_projects", nil)
	for _, status := range unmatched {
		r.Notices = append(r.Notices, "The lake has no call in the project "+status.Project+", which has a budget: check its spelling.")
	}
	return err
}

// extendToCompletePeriods returns a session that begins with the first budget period that the given one touches.
func extendToCompletePeriods(ctx context.Context, session *warehouse.Session) (*warehouse.Session, error) {
	session = session.WithScope(func(scope *warehouse.Scope) { scope.BudgetPeriod = scope.Period })
	query := "budget/first_period_day"
	if slices.ContainsFunc(session.Scope().Budgets, func(b config.Budget) bool {
		return b.Period == "session"
	}) {
		query = "budget/first_session_day"
	}
	first, err := warehouse.QueryRow[struct {
		Day calendar.Date `db:"day"`
	}](ctx, session, query, nil)
	if err != nil || first.Day.IsZero() {
		return session, err
	}
	return session.WithScope(func(scope *warehouse.Scope) { scope.Since = first.Day.Start(session.Zone) }), nil
}

// ListCSVTables implements report.Report.
func (r *Report) ListCSVTables() []render.CSVTable {
	return []render.CSVTable{render.NewCSVTable(slices.Concat(r.Limits, r.Plans))}
}
