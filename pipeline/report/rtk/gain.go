// Package rtk reports what rtk saves, what that is worth, and how much of the shell use it covers.
package rtk

import (
	"cmp"
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

// The lengths of the lists in rtk's own report.
const (
	gainListLength = 10
	gainGraphDays  = 30
)

// GainOptions configures LoadGain.
type GainOptions struct {
	Periods                                         []report.PeriodKind
	ShowGraph, ShowHistory, ShowQuota, ShowFailures bool
	Tier                                            string // the plan, for ShowQuota
}

// GainReport shows the tokens that rtk saved.
type GainReport struct {
	options GainOptions

	capTokens      int64
	periods        []gainPeriod
	total          gainPeriod
	recent         *recentGain
	commands       []gainCommand
	recalledTokens *int64
	history        []gainRun
	quota          []gainQuota // the months, then the whole history
	failures       gainFailures
}

// GainTotals are the columns of the SQL macro compute_gain_metrics, starting with rtk's own.
type GainTotals struct {
	Commands     int64   `json:"commands"`
	InputTokens  int64   `json:"input_tokens"`
	OutputTokens int64   `json:"output_tokens"`
	SavedTokens  int64   `json:"saved_tokens"`
	SavingsPct   float64 `json:"savings_pct"`
	TotalTimeMS  int64   `json:"total_time_ms"`
	AvgTimeMS    int64   `json:"avg_time_ms"`
	CorrectedGain
}

// CorrectedGain has the figures that rtk does not report.
type CorrectedGain struct {
	NetSaved    int64   `json:"net_saved"`
	CappedInput int64   `json:"capped_input"`
	CappedSaved int64   `json:"capped_saved"`
	CappedPct   float64 `json:"capped_pct"`
	Oversized   int64   `json:"oversized"`
	Grew        int64   `json:"grew"`
	ZeroToken   int64   `json:"zero_token"`
}

type gainPeriod struct {
	report.PeriodRow
	GainTotals
	RecentSavedTokens int64 `json:"recent_saved_tokens"`
}

// recentGain is the summary that rtk reports from version 1.0 on.
type recentGain struct {
	Commands      int64   `json:"total_commands"`
	InputTokens   int64   `json:"total_input"`
	OutputTokens  int64   `json:"total_output"`
	SavedTokens   int64   `json:"total_saved"`
	SavingsPct    float64 `json:"avg_savings_pct"`
	TotalTimeMS   int64   `json:"total_time_ms"`
	AvgTimeMS     int64   `json:"avg_time_ms"`
	ExcludedCount int64   `json:"oversized_excluded"`
}

type gainCommand struct {
	Label  string  `json:"rtk_cmd"`
	AvgPct float64 `json:"avg_pct"`
	GainTotals
}

type gainRun struct {
	OccurredAt  time.Time `json:"timestamp"`
	Label       string    `json:"rtk_cmd"`
	Saved       int64     `json:"saved"`
	Pct         float64   `json:"pct"`
	CappedSaved int64     `json:"capped_saved"`
	Marker      string    `json:"marker"`
}

type gainQuota struct {
	Tier           string   `json:"tier"`
	MonthlyTokens  int64    `json:"monthly_tokens"`
	Month          *string  `json:"month"`
	SavedTokens    int64    `json:"saved_tokens"`
	CappedSaved    int64    `json:"capped_saved"`
	QuotaPct       float64  `json:"quota_pct"`
	CappedQuotaPct *float64 `json:"capped_quota_pct"`
}

type gainFailures struct {
	Total        int64           `json:"total"`
	RecoveryRate *float64        `json:"recovery_rate"`
	Top          []failedCommand `json:"top"`
	Recent       []failedRun     `json:"recent"`
}

type failedCommand struct {
	Command      string   `json:"command"`
	Count        int64    `json:"count"`
	RecoveryRate *float64 `json:"recovery_rate"`
}

type failedRun struct {
	OccurredAt time.Time `json:"timestamp"`
	Command    string    `json:"command"`
	Recovered  bool      `json:"fallback_succeeded"`
}

var listLimit = struct{ Limit int }{gainListLength}

// LoadGain returns the report gain.
func LoadGain(ctx context.Context, session *warehouse.Session, options GainOptions) (*GainReport, error) {
	g := &GainReport{options: options, capTokens: session.Scope().Settings.OutputCapTokens}
	var group errgroup.Group
	warehouse.LoadRows(ctx, &group, session, &g.periods, "rtk/gain_periods", nil)
	warehouse.LoadRows(ctx, &group, session, &g.commands, "rtk/gain_commands", nil)
	warehouse.LoadRow(ctx, &group, session, &g.recent, "rtk/gain_recent", nil)
	if options.ShowHistory {
		warehouse.LoadRows(ctx, &group, session, &g.history, "rtk/gain_history", listLimit)
	}
	if options.ShowQuota {
		warehouse.LoadRows(ctx, &group, session, &g.quota, "rtk/gain_quota", options)
	}
	if options.ShowFailures {
		group.Go(func() error { return g.failures.load(ctx, session) })
	}
	var recalled *struct {
		Tokens *int64 `db:"tokens"`
	}
	warehouse.LoadRow(ctx, &group, session, &recalled, "rtk/recalled_tokens", nil)
	if err := group.Wait(); err != nil {
		return nil, err
	}
	g.total, _ = report.FindByKind(g.periods, "total")
	g.recalledTokens = recalled.Tokens
	return g, nil
}

func (f *gainFailures) load(ctx context.Context, session *warehouse.Session) error {
	rows, err := warehouse.QueryRows[failedCommand](ctx, session, "rtk/failed_commands", listLimit)
	if err != nil {
		return err
	}
	f.Total, f.RecoveryRate, f.Top = rows[0].Count, rows[0].RecoveryRate, rows[1:]
	f.Recent, err = warehouse.QueryRows[failedRun](ctx, session, "rtk/failed_runs", listLimit)
	return err
}

func (g *GainReport) listTopCommands(getSaving func(gainCommand) int64) []gainCommand {
	commands := slices.Clone(g.commands)
	slices.SortStableFunc(commands, func(a, b gainCommand) int { return cmp.Compare(getSaving(b), getSaving(a)) })
	return commands[:min(len(commands), gainListLength)]
}

func (g *GainReport) listGraphDays() []gainPeriod {
	days := report.FilterByKind(g.periods, report.Daily.Name)
	return days[max(0, len(days)-gainGraphDays):]
}
