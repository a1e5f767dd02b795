// Package compare reports the spend of two periods side by side, and splits the change into its causes.
package compare

import (
	"cmp"
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

// Options configures Load.
type Options struct {
	// Periods is two periods, or one date that separates them. Without any, they are the last two complete weeks.
	Periods []string
}

// Report compares two periods.
type Report struct {
	Before  PeriodSpend `json:"before"`
	After   PeriodSpend `json:"after"`
	Effects *Effects    `json:"change"`
	report.Warnings
}

// PeriodSpend is the spend of one of the periods.
type PeriodSpend struct {
	Since time.Time `json:"since"`
	Until time.Time `json:"until"`
	Days  float64   `json:"days"`
	report.Totals
	Sessions            int64    `json:"sessions"`
	USDPerDay           *float64 `json:"usd_per_day"`
	USDPerCall          *float64 `json:"usd_per_call"`
	PromptTokensPerCall *float64 `json:"prompt_tokens_per_call"`
	OutputTokensPerCall *float64 `json:"output_tokens_per_call"`

	IsAfter bool `json:"-" db:"is_after"`
}

// Effects is the change in cost, and the parts that add up to it.
type Effects struct {
	ChangeUSD      float64 `json:"change_usd"`
	VolumeUSD      float64 `json:"volume_usd"`
	ContextSizeUSD float64 `json:"context_size_usd"`
	OutputSizeUSD  float64 `json:"output_size_usd"`
	ModelMixUSD    float64 `json:"model_mix_usd"`
	CacheUSD       float64 `json:"cache_usd"`
	OtherUSD       float64 `json:"other_usd"`
}

func countDays(period warehouse.Period) float64 { return period.Until.Sub(period.Since).Hours() / 24 }

// Load returns the report compare.
func Load(ctx context.Context, session *warehouse.Session, options Options) (*Report, error) {
	before, after, err := choosePeriods(session, options.Periods)
	if err != nil {
		return nil, err
	}
	bounds := slices.SortedFunc(slices.Values([]time.Time{before.Since, before.Until, after.Since, after.Until}), time.Time.Compare)
	session = session.WithScope(func(scope *warehouse.Scope) {
		scope.Period, scope.Previous, scope.Current = warehouse.Period{Since: bounds[0], Until: bounds[3]}, before, after
	})
	r := &Report{}
	var rows []PeriodSpend
	var group errgroup.Group
	warehouse.LoadRows(ctx, &group, session, &rows, "compare/periods", struct{ BeforeDays, AfterDays float64 }{countDays(before), countDays(after)})
	warehouse.LoadRow(ctx, &group, session, &r.Effects, "compare/effects", nil)
	err = group.Wait()
	findSpend := func(period warehouse.Period, isAfter bool) (spend PeriodSpend) {
		if index := slices.IndexFunc(rows, func(row PeriodSpend) bool { return row.IsAfter == isAfter }); index >= 0 {
			spend = rows[index]
		}
		spend.Since, spend.Until, spend.Days = period.Since, period.Until, countDays(period)
		return spend
	}
	r.Before, r.After = findSpend(before, false), findSpend(after, true)
	r.Notices = append(r.Notices, report.ListUnpricedNotices(cmp.Or(r.After.HighUnpricedPct, r.Before.HighUnpricedPct))...)
	return r, err
}

// ListCSVTables returns the two periods, and on request the effects.
func (r *Report) ListCSVTables() []render.CSVTable {
	return []render.CSVTable{render.NewCSVTable([]PeriodSpend{r.Before, r.After}), render.NewCSVTable([]Effects{*r.Effects}).MarkOptional("change")}
}
