// Package caveman reports whether caveman's shorter replies pay for its rules.
package caveman

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/tokenlake/tokenlake/pipeline/calendar"
	"github.com/tokenlake/tokenlake/pipeline/config"
	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
	"github.com/tokenlake/tokenlake/schema"
)

// Options configures Load.
type Options struct {
	Periods    []report.PeriodKind
	Session    string // an id, a prefix of one, or "latest"; "" for all
	OnlyActive bool   // list only the sessions in which caveman was on
	Top        uint   // 0 for all sessions
}

// Report is the report on caveman.
type Report struct {
	Assumptions struct {
		Ratio          float64 `json:"ratio"`
		OverheadTokens int64   `json:"overhead_tokens_per_response"`
	} `json:"assumptions"`
	Total    *GrandTotal      `json:"total"`
	Classic  *ClassicTotals   `json:"classic"`
	Modes    []ModeTotals     `json:"modes"`
	Periods  []PeriodTotals   `json:"periods"`
	Sessions []SessionTotals  `json:"sessions"`
	Observed []ObservedEffect `json:"observed"`
	Memory   *MemorySaving    `json:"memory"`

	options Options
}

func newReport(settings config.Settings) *Report {
	r := &Report{Modes: []ModeTotals{}, Periods: []PeriodTotals{}, Sessions: []SessionTotals{}, Observed: []ObservedEffect{}}
	r.Assumptions.Ratio, r.Assumptions.OverheadTokens = settings.CavemanRatio, settings.CavemanOverheadTokens
	r.Total = &GrandTotal{Totals: Totals{Verdict: verdictUnused}, Evidence: Evidence{AllOutputVerdict: verdictUnused}}
	return r
}

func hasRecords(session *warehouse.Session) bool {
	return session.HasRows(schema.CavemanModes) || session.HasRows(schema.CavemanHistory)
}

// queryParameters is the data of the report's queries.
type queryParameters struct {
	SessionID   string
	FirstDay    *calendar.Date
	PeriodKinds []string
	OnlyActive  bool
	Top         uint
}

// Load returns the report overhead.
func Load(ctx context.Context, session *warehouse.Session, options Options) (*Report, error) {
	r := newReport(session.Scope().Settings)
	r.options, session = options, includeTranscripts(session)
	parameters := queryParameters{PeriodKinds: report.ListPeriodNames(options.Periods), OnlyActive: options.OnlyActive, Top: options.Top}
	if options.Session != "" {
		var err error
		if parameters.SessionID, err = findSession(ctx, session, options.Session); err != nil {
			return nil, err
		}
	} else if !hasRecords(session) {
		return r, nil
	}
	var group errgroup.Group
	r.loadVerdict(ctx, &group, session, parameters)
	warehouse.LoadRows(ctx, &group, session, &r.Periods, "caveman/periods", parameters)
	warehouse.LoadRows(ctx, &group, session, &r.Modes, "caveman/modes", parameters)
	warehouse.LoadRows(ctx, &group, session, &r.Sessions, "caveman/sessions", parameters)
	if session.HasRows(schema.CavemanHistory) {
		warehouse.LoadRow(ctx, &group, session, &r.Classic, "caveman/classic", parameters)
	}
	if session.HasRows(schema.CavemanMemory) {
		warehouse.LoadRow(ctx, &group, session, &r.Memory, "caveman/memory", nil)
	}
	return r, group.Wait()
}

// loadVerdict starts the queries for Total and Observed.
func (r *Report) loadVerdict(ctx context.Context, group *errgroup.Group, session *warehouse.Session, parameters queryParameters) {
	warehouse.LoadRow(ctx, group, session, &r.Total, "caveman/total", parameters)
	warehouse.LoadRows(ctx, group, session, &r.Observed, "caveman/observed", nil)
}

// includeTranscripts adds Claude Code to a source filter that names caveman, because its transcripts have the responses.
func includeTranscripts(session *warehouse.Session) *warehouse.Session {
	if !slices.Contains(session.Scope().Sources, "caveman") {
		return session
	}
	return session.WithScope(func(scope *warehouse.Scope) { scope.Sources = append(slices.Clip(scope.Sources), "claude") })
}

// findSession returns the id of the one session whose id begins with name, or of the latest.
// Unlike report.FindSession, it also finds the sessions that are only in caveman's history.
func findSession(ctx context.Context, session *warehouse.Session, name string) (string, error) {
	prefix := name
	if name == report.LatestSession {
		prefix = ""
	}
	matches, err := warehouse.QueryRows[report.SessionKey](ctx, session, "caveman/matching_sessions", struct{ Prefix string }{prefix})
	switch {
	case err != nil:
		return "", err
	case len(matches) == 0:
		return "", fmt.Errorf("no session with a caveman record begins with %q", name)
	case len(matches) > 1 && matches[0].SessionID != name && name != report.LatestSession:
		return "", report.NewOptionError("%d sessions begin with %q: give more of the id", len(matches), name)
	}
	return matches[0].SessionID, nil
}

// ListCSVTables returns the periods if any were requested, and otherwise the sessions.
func (r *Report) ListCSVTables() []render.CSVTable {
	if len(r.options.Periods) > 0 {
		return []render.CSVTable{render.NewCSVTable(r.Periods)}
	}
	return []render.CSVTable{render.NewCSVTable(r.Sessions)}
}

// ShareLine is the verdict as one line of text.
type ShareLine struct {
	report.WithoutMeta
	Text string `json:"share"`
}

// NewShareLine returns the one-line form of r.
func NewShareLine(r *Report) *ShareLine { return &ShareLine{Text: r.formatShareLine()} }

// ListCSVTables implements report.Report.
func (l *ShareLine) ListCSVTables() []render.CSVTable {
	return []render.CSVTable{render.NewCSVTable([]ShareLine{*l})}
}

// WriteMarkdown implements report.Report.
func (l *ShareLine) WriteMarkdown(d *render.Document) {
	d.Textf("%s", l.Text)
}
