package usage

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

// Session is a row of the view sessions.
type Session struct {
	Source    string     `json:"source"`
	SessionID string     `json:"session_id"`
	Project   string     `json:"project"`
	GitBranch string     `json:"git_branch"`
	StartedAt *time.Time `json:"started_at"`
	EndedAt   *time.Time `json:"ended_at"`
	Models    string     `json:"models"`
	report.Totals
	User string `json:"user,omitempty"`
}

var (
	startedColumn  = render.NewTextColumn("Started", func(s Session) string { return render.FormatOptional(s.StartedAt, report.FormatDateTime) })
	lastCallColumn = render.NewTextColumn("Last call", func(s Session) string { return render.FormatOptional(s.EndedAt, report.FormatDateTime) })
)

// SessionsOptions configures LoadSessions.
type SessionsOptions struct {
	NewestFirst bool // otherwise the most expensive first
	Top         uint // 0 for all
}

// SessionsReport lists sessions with their cost.
type SessionsReport struct {
	Count    int64     `json:"session_count"`
	Sessions []Session `json:"sessions"`
	report.Warnings

	options SessionsOptions
}

// LoadSessions returns the report sessions.
func LoadSessions(ctx context.Context, session *warehouse.Session, options SessionsOptions) (*SessionsReport, error) {
	rows, err := warehouse.QueryRows[struct {
		Session
		Count       int64    `db:"session_count"`
		UnpricedPct *float64 `db:"period_unpriced_pct"`
	}](ctx, session, "usage/sessions", options)
	r := &SessionsReport{Sessions: []Session{}, options: options}
	for _, row := range rows {
		r.Count, r.Sessions = row.Count, append(r.Sessions, row.Session)
		r.Notices = report.ListUnpricedNotices(row.UnpricedPct)
	}
	return r, err
}

// ListCSVTables implements report.Report.
func (r *SessionsReport) ListCSVTables() []render.CSVTable {
	return []render.CSVTable{render.NewCSVTable(r.Sessions)}
}

// WriteMarkdown implements report.Report.
func (r *SessionsReport) WriteMarkdown(d *render.Document) {
	d.Title("Sessions")
	if r.Count == 0 {
		d.Paragraph(report.NoDataMessage)
		return
	}
	timeColumn := startedColumn
	if r.options.NewestFirst {
		timeColumn = lastCallColumn
	}
	writeSessions(d, r.Sessions, timeColumn)
	d.Paragraph(report.FormatTruncationNote(len(r.Sessions), r.Count, render.FormatPlural(r.Count, "session")), "A session includes its subagents.", report.ListPriceNote)
}

// WriteSessions adds a table of sessions, with their start times, to d.
func WriteSessions(d *render.Document, sessions []Session) { writeSessions(d, sessions, startedColumn) }

func writeSessions(d *render.Document, sessions []Session, timeColumn render.Column[Session]) {
	render.Table(d, sessions, slices.Concat([]render.Column[Session]{
		render.NewTextColumn("Session", report.NewSessionLabeler(sessions, func(s Session) string { return s.SessionID })),
		render.NewTextColumn("User", func(s Session) string { return s.User }),
		timeColumn,
		render.NewTextColumn("Source", func(s Session) string { return s.Source }),
		render.NewTextColumn("Project", report.NewProjectLabeler(sessions, func(s Session) string { return s.Project })),
		render.NewTextColumn("Branch", func(s Session) string { return s.GitBranch }),
		render.NewTextColumn("Models", func(s Session) string { return strings.ReplaceAll(s.Models, "claude-", "") }),
		report.NewCallsColumn[Session](),
	}, report.NewCostColumns(sessions))...)
}
