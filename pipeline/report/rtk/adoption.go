package rtk

import (
	"context"
	"encoding/json"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tokenlake/tokenlake/pipeline/calendar"
	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

// AdoptionOptions configures LoadAdoption.
type AdoptionOptions struct {
	Periods []report.PeriodKind
	Top     uint // of the sessions and commands in Markdown; 0 for all
}

// AdoptionReport shows which shell calls went through rtk, or for a user without rtk, what it would save.
type AdoptionReport struct {
	report.Warnings
	options AdoptionOptions

	periods    []adoptionPeriod
	total      Adoption
	sessions   []adoptionSession
	candidates []routingCandidate
	classic    classicAdoption
	estimate   *adoptionEstimate
}

// Adoption has the columns of the SQL macro compute_adoption_metrics.
type Adoption struct {
	Calls           int64    `json:"calls"`
	Routed          int64    `json:"routed"`
	Missed          int64    `json:"missed"`
	Unknown         int64    `json:"unknown"`
	Ineligible      int64    `json:"ineligible"`
	AdoptionPct     *float64 `json:"adoption_pct"`
	Segments        int64    `json:"cmds"`
	CoveredSegments int64    `json:"rtk"`
	EligibilityPct  *float64 `json:"eligibility_pct"`
	OutputBytes     *int64   `json:"output_bytes"`
	DisabledCalls   int64    `json:"disabled_calls"`
	DisabledPct     *float64 `json:"disabled_pct"`
	DisabledWarning bool     `json:"disabled_warning"`
}

type adoptionPeriod struct {
	report.PeriodRow
	Adoption
}

type adoptionSession struct {
	Source     string     `json:"source"`
	SessionID  string     `json:"session_id"`
	Project    string     `json:"project"`
	LastCallAt *time.Time `json:"last_call_at"`
	Adoption
}

type routingCandidate struct {
	Command         string   `json:"command"`
	RTKEquivalent   string   `json:"rtk_equivalent"`
	Calls           int64    `json:"calls"`
	Missed          int64    `json:"missed"`
	OutputBytes     *int64   `json:"output_bytes"`
	EstimatedPct    int64    `json:"estimated_savings_pct"`
	EstimatedTokens *int64   `json:"estimated_saved_tokens"`
	OutputUSD       *float64 `json:"output_usd"`
	EstimatedUSD    *float64 `json:"estimated_saved_usd"`
}

// adoptionEstimate is the row of the view adoption_estimate.
type adoptionEstimate struct {
	FirstDate          *calendar.Date `json:"first_date"`
	LastDate           *calendar.Date `json:"last_date"`
	SpendUSD           *float64       `json:"spend_usd"`
	ShellOutputUSD     *float64       `json:"shell_output_usd"`
	CandidateCalls     int64          `json:"candidate_calls"`
	CandidateOutputUSD *float64       `json:"candidate_output_usd"`
	SavedTokens        int64          `json:"estimated_saved_tokens"`
	SavedUSD           *float64       `json:"estimated_saved_usd"`
	SavedPct           *float64       `json:"estimated_saved_pct"`
	Verdict            string         `json:"verdict"`
}

// The verdicts of the view adoption_estimate, besides unknown.
const (
	verdictInstalled = "installed"
	verdictInstall   = "install"
	verdictSkip      = "skip"
)

// classicAdoption is what rtk itself reports.
type classicAdoption struct {
	Sessions        []ClassicSession `json:"sessions"`
	AveragePct      *float64         `json:"average_pct"`
	BashCalls       int64            `json:"bash_calls"`
	DisabledCalls   int64            `json:"disabled_calls"`
	DisabledWarning bool             `json:"disabled_warning"`
}

// ClassicSession is a row of the view int_adoption_classic.
type ClassicSession struct {
	SessionID       string  `json:"session_id"`
	Segments        int64   `json:"cmds"`
	CoveredSegments int64   `json:"rtk"`
	AdoptionPct     float64 `json:"adoption_pct"`
	OutputBytes     *int64  `json:"output_bytes"`
}

// LoadAdoption returns the report adoption.
func LoadAdoption(ctx context.Context, session *warehouse.Session, options AdoptionOptions) (*AdoptionReport, error) {
	a := &AdoptionReport{options: options}
	if len(session.Scope().Models) > 0 {
		a.Notices = []string{"A shell call names no model, so --model applies only to the dollar amounts."}
	}
	var classic []struct {
		ClassicSession
		AveragePct float64 `json:"average_pct"`
	}
	var group errgroup.Group
	warehouse.LoadRows(ctx, &group, session, &a.periods, "rtk/adoption_periods", nil)
	warehouse.LoadRows(ctx, &group, session, &a.sessions, "rtk/adoption_sessions", nil)
	warehouse.LoadRows(ctx, &group, session, &a.candidates, "rtk/adoption_candidates", nil)
	warehouse.LoadRows(ctx, &group, session, &classic, "rtk/adoption_classic", nil)
	warehouse.LoadRow(ctx, &group, session, &a.estimate, "rtk/adoption_estimate", nil)
	if err := group.Wait(); err != nil {
		return nil, err
	}
	total, _ := report.FindByKind(a.periods, "total")
	a.total = total.Adoption
	a.classic = classicAdoption{
		Sessions: []ClassicSession{}, BashCalls: total.Calls, DisabledCalls: total.DisabledCalls, DisabledWarning: total.DisabledWarning,
	}
	for _, row := range classic {
		a.classic.Sessions, a.classic.AveragePct = append(a.classic.Sessions, row.ClassicSession), &row.AveragePct
	}
	return a, nil
}

// MarshalJSON implements json.Marshaler.
func (a *AdoptionReport) MarshalJSON() ([]byte, error) { return json.Marshal(a.buildJSON()) }

type labeledAdoption struct {
	Label string `json:"label"`
	Adoption
}

func (a *AdoptionReport) listPeriods(kind report.PeriodKind) []labeledAdoption {
	return report.MapRows(report.FilterByKind(a.periods, kind.Name), func(p adoptionPeriod) labeledAdoption { return labeledAdoption{p.Label, p.Adoption} })
}

func (a *AdoptionReport) buildJSON() render.Object {
	object := render.Object{{Key: "summary", Value: a.total}, {Key: "estimate", Value: a.estimate}}
	for _, kind := range report.PeriodsOrDefault(a.options.Periods, report.Weekly) {
		object = append(object, render.Member{Key: kind.Key, Value: a.listPeriods(kind)})
	}
	return append(object, render.Object{
		{Key: "sessions", Value: a.sessions}, {Key: "worth_routing", Value: a.candidates}, {Key: "classic", Value: a.classic},
	}...)
}

// ListCSVTables implements report.Report.
func (a *AdoptionReport) ListCSVTables() []render.CSVTable {
	if len(a.options.Periods) == 0 {
		return []render.CSVTable{render.NewCSVTable(a.sessions)}
	}
	var periods []adoptionPeriod
	for _, kind := range a.options.Periods {
		periods = append(periods, report.FilterByKind(a.periods, kind.Name)...)
	}
	return []render.CSVTable{render.NewCSVTable(periods)}
}
