package rtk

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/calendar"
	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

// EconomicsOptions configures LoadEconomics.
type EconomicsOptions struct {
	Periods []report.PeriodKind
	Verbose bool
}

// EconomicsReport compares rtk's savings with spend.
type EconomicsReport struct {
	report.Warnings
	options    EconomicsOptions
	rows       []economicsRow
	agentNames string // the agents whose spend is compared
}

// LoadEconomics returns the report economics.
func LoadEconomics(ctx context.Context, session *warehouse.Session, options EconomicsOptions) (*EconomicsReport, error) {
	rows, err := warehouse.QueryRows[economicsRow](ctx, session, "rtk/economics", nil)
	e := &EconomicsReport{options: options, rows: rows, agentNames: cmp.Or(strings.Join(session.Scope().Sources, " and "), "Claude Code")}
	e.Notices = listFilterNotices(session.Scope())
	return e, err
}

// listFilterNotices warns if a filter restricts the spend that rtk's savings are compared with, but cannot restrict the savings.
func listFilterNotices(scope warehouse.Scope) []string {
	if len(scope.Models)+len(scope.Sources) == 0 {
		return nil
	}
	return []string{"A run of rtk names no agent or model, so all of its runs are compared with the filtered spend."}
}

type economicsRow struct {
	report.PeriodRow
	DateSpan
	Economics
	SavingsPct        *float64 `json:"rtk_savings_pct"`
	ClassicSavingsPct *float64 `json:"classic_rtk_savings_pct"`
}

// DateSpan describes the days that have data.
type DateSpan struct {
	FirstDate calendar.Date `json:"first_date"`
	LastDate  calendar.Date `json:"last_date"`
	Days      int64         `json:"days"`
}

// Economics has the columns of the views economics and economics_rereads. They are null without the data that they need.
type Economics struct {
	Cost               *float64 `json:"cc_cost"`
	TotalTokens        *int64   `json:"cc_total_tokens"`
	ActiveTokens       *int64   `json:"cc_active_tokens"`
	InputTokens        *int64   `json:"cc_input_tokens"`
	OutputTokens       *int64   `json:"cc_output_tokens"`
	CacheCreateTokens  *int64   `json:"cc_cache_create_tokens"`
	CacheReadTokens    *int64   `json:"cc_cache_read_tokens"`
	CoveragePct        *float64 `json:"cc_coverage_pct"`
	Commands           *int64   `json:"rtk_commands"`
	SavedTokens        *int64   `json:"rtk_saved_tokens"`
	WeightedCPT        *float64 `json:"weighted_input_cpt"`
	SavingsWeighted    *float64 `json:"savings_weighted"`
	BlendedCPT         *float64 `json:"blended_cpt"`
	ActiveCPT          *float64 `json:"active_cpt"`
	SavingsBlended     *float64 `json:"savings_blended"`
	SavingsActive      *float64 `json:"savings_active"`
	SavingsPctOfCost   *float64 `json:"savings_pct_of_cost"`
	CappedSaved        *int64   `json:"capped_saved"`
	SavingsCapped      *float64 `json:"savings_weighted_capped"`
	CappedPctOfCost    *float64 `json:"capped_pct_of_cost"`
	MeanRereadCount    *float64 `json:"mean_reread_count"`
	RereadCPT          *float64 `json:"cpt_with_rereads"`
	SavingsWithRereads *float64 `json:"savings_with_rereads"`
}

type economicsPeriod struct {
	Label string `json:"label"`
	Economics
	SavingsPct        *float64 `json:"rtk_savings_pct"`
	ClassicSavingsPct *float64 `json:"classic_rtk_savings_pct,omitempty"`
}

type economicsTotals struct {
	DateSpan
	Economics
	SavingsPct *float64 `json:"rtk_avg_savings_pct"`
}

// buildJSON returns rtk's keys, which are null unless requested. As in rtk, totals
// accompanies the months. It is also included if no period is requested.
func (e *EconomicsReport) buildJSON() render.Object {
	var object render.Object
	for _, kind := range report.PeriodKinds {
		var periods []economicsPeriod
		if slices.Contains(e.options.Periods, kind) {
			periods = report.MapRows(report.FilterByKind(e.rows, kind.Name), func(r economicsRow) economicsPeriod {
				return economicsPeriod{r.Label, r.Economics, r.SavingsPct, r.ClassicSavingsPct}
			})
		}
		object = append(object, render.Member{Key: kind.Key, Value: periods})
	}
	findTotals := func(kind string, isIncluded bool) *economicsTotals {
		if row, found := report.FindByKind(e.rows, kind); found && isIncluded {
			return &economicsTotals{row.DateSpan, row.Economics, row.SavingsPct}
		}
		return nil
	}
	return append(object,
		render.Member{Key: "totals", Value: findTotals("total", slices.Contains(report.PeriodsOrDefault(e.options.Periods, report.Monthly), report.Monthly))},
		render.Member{Key: "overlap", Value: findTotals("overlap", true)})
}

// ListCSVTables returns rtk's table with its column names, followed by the columns that rtk lacks.
func (e *EconomicsReport) ListCSVTables() []render.CSVTable {
	var rows []economicsRow
	for _, kind := range report.PeriodsOrDefault(e.options.Periods, report.Monthly) {
		rows = append(rows, report.FilterByKind(e.rows, kind.Name)...)
	}
	table := render.NewCSVTable(rows,
		"label", "cc_cost", "cc_input_tokens", "cc_output_tokens", "cc_cache_create_tokens", "cc_cache_read_tokens",
		"cc_active_tokens", "cc_total_tokens", "rtk_saved_tokens", "savings_weighted", "savings_active", "savings_blended",
		"rtk_commands", "capped_saved", "savings_weighted_capped", "savings_with_rereads")
	table.Header = []string{
		"period", "spent", "input_tokens", "output_tokens", "cache_create", "cache_read",
		"active_tokens", "total_tokens", "saved_tokens", "weighted_savings", "active_savings", "blended_savings",
		"rtk_commands", "capped_saved", "savings_weighted_capped", "savings_with_rereads",
	}
	roundColumns(table, 4, "spent", "weighted_savings", "active_savings", "blended_savings", "savings_weighted_capped", "savings_with_rereads")
	return []render.CSVTable{table}
}

// MarshalJSON implements json.Marshaler.
func (e *EconomicsReport) MarshalJSON() ([]byte, error) { return json.Marshal(e.buildJSON()) }
