package catalog

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/prices"
)

// The values of Change.Kind.
const (
	KindAdded   = "added"
	KindChanged = "changed"
	KindKept    = "kept" // the catalogue differs, but a row that the user wrote takes precedence
)

// Plan describes the effect of importing a catalogue.
type Plan struct {
	Changes        []Change `json:"changes"`
	UnchangedCount int      `json:"unchanged"`
	SkippedCount   int      `json:"left_out"` // resellers' entries, aliases, and entries without valid rates
	Notes          []string `json:"notes"`
}

// Change is the difference between a model's current price and the catalogue's.
type Change struct {
	Kind     string `json:"kind"`
	Provider string `json:"provider"`
	Model    string `json:"model"`
	prices.Span
	Before *prices.Rates `json:"before"`
	After  prices.Rates  `json:"after"`
}

// PlanImport compares the catalogue with the prices that apply at from, given userRows. A changed price
// applies from then on. The row of a new model has no valid_from, so it also prices earlier calls.
func (c *Catalog) PlanImport(userRows []prices.Row, from time.Time) (*Plan, error) {
	table, err := prices.NewTable(userRows)
	if err != nil {
		return nil, err
	}
	entries := c.selectMakerEntries(table)
	plan := &Plan{Changes: []Change{}, Notes: []string{}, SkippedCount: len(c.Entries) - len(entries)}
	for _, model := range slices.Sorted(maps.Keys(entries)) {
		e := entries[model]
		for _, note := range e.Notes {
			plan.Notes = append(plan.Notes, model+": "+note)
		}
		if e.IsInvalid {
			plan.SkippedCount++
		} else if change := newChange(table, model, e, from); len(change.ListChangedColumns()) == 0 {
			plan.UnchangedCount++
		} else {
			plan.Changes = append(plan.Changes, change)
		}
	}
	return plan, nil
}

func newChange(table *prices.Table, model string, e Entry, from time.Time) Change {
	change := Change{Kind: KindAdded, Provider: e.Provider, Model: model, After: e.Rates}
	if period := table.FindPeriod(model, e.Provider, from); period != nil {
		// An imported row that did not end at the next built-in price would override it permanently.
		change.Span = prices.Span{From: from, To: table.FindNextBuiltInChange(model, from)}
		if row := period.Row; row != nil {
			change.Kind, change.Before, change.After = KindChanged, &row.Rates, mergeRates(e.Rates, row.Rates)
			if period.Origin == prices.OriginUser && !row.IsImported() {
				change.Kind = KindKept
			}
		}
	}
	// models.dev has no one-hour rate. Anthropic sets both write rates as fixed multiples of the input rate.
	if rates := &change.After; e.Provider == "anthropic" && rates.CacheWrite1h == nil &&
		rates.CacheWrite5m != nil && isClose(*rates.CacheWrite5m, anthropicWrite5mRatio**rates.Input) {
		rates.CacheWrite1h = toRate(anthropicWrite1hRatio * *rates.Input)
	}
	return change
}

const anthropicWrite5mRatio, anthropicWrite1hRatio = 1.25, 2

// mergeRates fills in from current what the catalogue does not state: the multipliers,
// and the cache rates if the input rate is unchanged.
func mergeRates(stated, current prices.Rates) prices.Rates {
	if current.Input != nil && isClose(*stated.Input, *current.Input) {
		stated.CacheRead = cmp.Or(stated.CacheRead, current.CacheRead)
		stated.CacheWrite5m = cmp.Or(stated.CacheWrite5m, current.CacheWrite5m)
		stated.CacheWrite1h = cmp.Or(stated.CacheWrite1h, current.CacheWrite1h)
	}
	stated.FastMultiplier = cmp.Or(stated.FastMultiplier, current.FastMultiplier)
	if stated.LongContextThreshold == nil {
		stated.SetSteps(current.ListSteps())
	}
	return stated
}

// isClose allows for tables that round a ratio such as 5/3 differently.
func isClose(a, b float64) bool { return math.Abs(a-b) <= 1e-3*b }

// ColumnChange is a column of a prices file with its values before and after a Change.
type ColumnChange struct {
	Name          string
	Before, After []float64
}

// ListChangedColumns returns the columns whose values differ.
func (c *Change) ListChangedColumns() []ColumnChange {
	before := cmp.Or(c.Before, &prices.Rates{}).ListValues()
	var columns []ColumnChange
	for i, after := range c.After.ListValues() {
		if !slices.EqualFunc(after, before[i], isClose) {
			columns = append(columns, ColumnChange{prices.RateColumns[i], before[i], after})
		}
	}
	return columns
}

// ListRows returns the rows to add to the user's prices file. format becomes part of their source.
func (p *Plan) ListRows(format string) []prices.Row {
	var rows []prices.Row
	for _, c := range p.Changes {
		if c.Kind != KindKept {
			rows = append(rows, prices.Row{Provider: c.Provider, Model: c.Model, Span: c.Span, Rates: c.After, Source: prices.ImportedSourcePrefix + format})
		}
	}
	return rows
}
