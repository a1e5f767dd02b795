package prices

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// The values of price_origin.
const (
	OriginBuiltIn = "list"
	OriginUser    = "user"
)

// Name is a row of the SQL relation price_names.
type Name struct {
	Name            string   `json:"name"`
	Model           string   `json:"model"`
	Maker           string   `json:"maker"`
	Providers       []string `json:"providers"` // those that have periods; nil if the model has no price
	DefaultProvider string   `json:"default_provider"`
	Target          string   `json:"target,omitempty"`
	IsFast          bool     `json:"is_fast"`
}

// Period is a row of the SQL relation prices: the price of a model from a provider during a span.
// The periods of each model and provider cover all time.
type Period struct {
	Model    string `json:"model"`
	Provider string `json:"provider"`
	Span
	RowProvider string `json:"price_provider,omitempty"` // the maker, if the provider has no row of its own
	Origin      string `json:"price_origin,omitempty"`
	Line        int    `json:"price_line,omitempty"`
	BaseRates
	Modifiers
	Row *Row `json:"-"` // nil if no row applies
}

// PromptRange is a row of the SQL relation price_steps: the multipliers of one price row for prompts
// of more than Threshold and at most NextThreshold tokens. A nil bound is unbounded.
type PromptRange struct {
	Origin           string   `json:"price_origin"`
	Line             int      `json:"price_line"`
	Threshold        *float64 `json:"long_context_threshold"`
	NextThreshold    *float64 `json:"next_threshold"`
	InputMultiplier  float64  `json:"long_input_multiplier"`
	OutputMultiplier float64  `json:"long_output_multiplier"`
}

// UserModel is a row of the SQL relation int_user_models: a row that the user wrote for a model
// without a built-in price.
type UserModel struct {
	Line  int    `json:"price_line"`
	Name  string `json:"name"`
	Model string `json:"model"`
}

// ListNames returns every name and alias, sorted.
func (t *Table) ListNames() []Name {
	var names []Name
	for _, name := range slices.Sorted(maps.Keys(t.names)) {
		entry := t.names[name]
		m := entry.model
		names = append(names, Name{name, m.name, m.maker, m.listProviders(), cmp.Or(entry.defaultProvider, m.maker), entry.target, entry.isFast})
	}
	return names
}

// ListPeriods returns the periods of every model and provider.
func (t *Table) ListPeriods() []Period {
	var periods []Period
	for _, m := range t.models {
		for _, provider := range m.listProviders() {
			periods = append(periods, m.listPeriods(provider, t.modifiers)...)
		}
	}
	return periods
}

// FindPeriod returns the period that contains at, or nil if the table has no price for modelName.
// A provider without periods of its own has the maker's.
func (t *Table) FindPeriod(modelName, provider string, at time.Time) *Period {
	m := t.names[modelName].model
	if m == nil || m.listProviders() == nil {
		return nil
	}
	if !slices.Contains(m.listProviders(), provider) {
		provider = m.maker
	}
	periods := m.listPeriods(provider, t.modifiers)
	return &periods[slices.IndexFunc(periods, func(p Period) bool { return p.Contains(at) })]
}

// FindNextBuiltInChange returns the first valid_from of the model's built-in rows that is later than after,
// or the zero time.
func (t *Table) FindNextBuiltInChange(modelName string, after time.Time) (next time.Time) {
	for _, row := range cmp.Or(t.names[modelName].model, &model{}).builtInRows {
		if row.From.After(after) && (next.IsZero() || row.From.Before(next)) {
			next = row.From
		}
	}
	return next
}

// ListPromptRanges returns the ranges of every row that has long-context steps. Those of a row cover all prompt sizes.
func (t *Table) ListPromptRanges() []PromptRange {
	var ranges []PromptRange
	addRanges := func(origin string, rows []Row) {
		for _, row := range rows {
			for i, step := range row.ListSteps() {
				if i == 0 {
					ranges = append(ranges, PromptRange{origin, row.Line, nil, nil, 1, 1})
				}
				ranges[len(ranges)-1].NextThreshold = &step.Threshold
				ranges = append(ranges, PromptRange{origin, row.Line, &step.Threshold, nil, step.InputMultiplier, step.OutputMultiplier})
			}
		}
	}
	for _, m := range t.models {
		addRanges(OriginBuiltIn, m.builtInRows)
		addRanges(OriginUser, m.userRows)
	}
	return ranges
}

// ListUserModels returns the rows that the user wrote for models without a built-in price.
func (t *Table) ListUserModels() []UserModel {
	models := []UserModel{}
	for _, m := range t.models {
		for _, row := range m.userRows {
			if len(m.builtInRows) == 0 && !row.IsImported() {
				models = append(models, UserModel{row.Line, row.Model, m.name})
			}
		}
	}
	return models
}

func (m *model) listProviders() []string {
	if len(m.userRows)+len(m.builtInRows) == 0 {
		return nil
	}
	providers := []string{m.maker}
	for _, row := range m.userRows {
		if !slices.Contains(providers, row.Provider) {
			providers = append(providers, row.Provider)
		}
	}
	return providers
}

// listPeriods splits time at the bounds of every row and modifier, and finds the price of each part.
func (m *model) listPeriods(provider string, modifiers []modifierRow) []Period {
	modifiers = slices.DeleteFunc(slices.Clone(modifiers), func(r modifierRow) bool { return !r.matchesModel(m.maker, m.name) })
	bounds := []time.Time{{}}
	for _, row := range slices.Concat(m.userRows, m.builtInRows) {
		bounds = append(bounds, row.From, row.To)
	}
	for _, row := range modifiers {
		bounds = append(bounds, row.From, row.To)
	}
	slices.SortFunc(bounds, time.Time.Compare)
	bounds = append(slices.CompactFunc(bounds, time.Time.Equal), time.Time{})

	var periods []Period
	for i, from := range bounds[:len(bounds)-1] {
		period := Period{Model: m.name, Provider: provider, Span: Span{from, bounds[i+1]}}
		if row, origin := m.findRow(provider, from); row != nil {
			period.Row, period.RowProvider, period.Origin, period.Line, period.BaseRates = row, row.Provider, origin, row.Line, row.BaseRates
		}
		for _, row := range modifiers {
			if row.Contains(from) {
				_ = period.applyRow(row) // readModifiers has validated the name
			}
		}
		periods = append(periods, period)
	}
	return periods
}

func (m *model) findRow(provider string, at time.Time) (row *Row, origin string) {
	if row := cmp.Or(findLatestRow(m.userRows, provider, at), findLatestRow(m.userRows, m.maker, at)); row != nil {
		return row, OriginUser
	}
	return findLatestRow(m.builtInRows, m.maker, at), OriginBuiltIn
}

// findLatestRow returns the row with the latest valid_from among the provider's rows that contain at, or nil.
func findLatestRow(rows []Row, provider string, at time.Time) (latest *Row) {
	for i, row := range rows {
		if row.Provider == provider && row.Contains(at) && (latest == nil || !row.From.Before(latest.From)) {
			latest = &rows[i]
		}
	}
	return latest
}
