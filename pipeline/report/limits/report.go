// Package limits reports the use of the plans' limits, as the clients logged it.
package limits

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tokenlake/tokenlake/pipeline/calendar"
	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
	"github.com/tokenlake/tokenlake/schema"
)

// Limit identifies one limit of a user's plan.
type Limit struct {
	User          string `json:"user,omitempty"`
	Source        string `json:"source"`
	Name          string `json:"limit_name,omitempty"` // "" for the plan's general limit
	WindowMinutes *int64 `json:"window_minutes"`
}

// FormatLabel returns a short name, such as "codex 5h".
func (l Limit) FormatLabel() string {
	const minutesPerDay = 24 * 60
	var length string
	switch minutes := l.WindowMinutes; {
	case minutes == nil:
	case *minutes%minutesPerDay == 0:
		length = fmt.Sprintf("%dd", *minutes/minutesPerDay)
	default:
		length = fmt.Sprintf("%.3gh", float64(*minutes)/60)
	}
	return strings.Join(strings.Fields(l.User+" "+l.Source+" "+l.Name+" "+length), " ")
}

// Window is a row of the view limit_windows.
type Window struct {
	Limit
	PlanType       string     `json:"plan_type"`
	StartedAt      *time.Time `json:"started_at"`
	ResetsAt       time.Time  `json:"resets_at"`
	LastReadingAt  time.Time  `json:"last_reading_at"`
	UsedPct        *float64   `json:"used_pct"`
	PeakPct        *float64   `json:"peak_pct"`
	IsActive       bool       `json:"is_active"`
	BlockedAt      *time.Time `json:"blocked_at"`
	BlockedMinutes *float64   `json:"blocked_minutes"`
	MeasuredPct    *float64   `json:"measured_pct"`
	MeasuredUSD    *float64   `json:"measured_usd"`
	USDPerPct      *float64   `json:"usd_per_pct"`
}

// WeeklyValue is what 1% of a limit bought in one week.
type WeeklyValue struct {
	Week calendar.Date `json:"week"`
	Limit
	PlanType    string  `json:"plan_type"`
	WindowCount int64   `json:"window_count"`
	MeasuredPct float64 `json:"measured_pct"`
	MeasuredUSD float64 `json:"measured_usd"`
	USDPerPct   float64 `json:"usd_per_pct"`
}

// Options configures Load.
type Options struct {
	Top uint // the number of newest windows to list; 0 for all
}

// Report is the report limits.
type Report struct {
	WindowCount    int           `json:"window_count"`
	Windows        []Window      `json:"windows"`
	BlockedWindows []Window      `json:"blocked"`
	WeeklyValues   []WeeklyValue `json:"weekly_values"`
}

// Load returns the report limits.
func Load(ctx context.Context, session *warehouse.Session, options Options) (*Report, error) {
	r := &Report{Windows: []Window{}, WeeklyValues: []WeeklyValue{}}
	var group errgroup.Group
	if session.HasRows(schema.RateLimits) {
		warehouse.LoadRows(ctx, &group, session, &r.Windows, "limits/windows", nil)
		warehouse.LoadRows(ctx, &group, session, &r.WeeklyValues, "limits/weekly_values", nil)
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	r.WindowCount = len(r.Windows)
	r.BlockedWindows = slices.DeleteFunc(slices.Clone(r.Windows), func(w Window) bool { return w.BlockedAt == nil })
	r.Windows = r.Windows[r.WindowCount-len(report.LimitRows(r.Windows, options.Top)):]
	return r, nil
}

// ListCSVTables implements report.Report.
func (r *Report) ListCSVTables() []render.CSVTable {
	return []render.CSVTable{
		render.NewCSVTable(r.Windows).WithTitle("windows"), render.NewCSVTable(r.WeeklyValues).WithTitle("weekly_values"),
	}
}
