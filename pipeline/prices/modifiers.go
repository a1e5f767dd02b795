package prices

import (
	"fmt"
	"path"
	"slices"
	"strings"

	sqlv1 "github.com/tokenlake/tokenlake/sql/v1"

	"github.com/tokenlake/tokenlake/pipeline/spreadsheet"
)

// Modifiers are the rates that apply to many models at once.
type Modifiers struct {
	Batch            *float64  `json:"batch_multiplier,omitempty"`
	Flex             *float64  `json:"flex_multiplier,omitempty"`
	Ultrafast        *float64  `json:"ultrafast_multiplier,omitempty"`
	USRegion         *float64  `json:"us_region_multiplier,omitempty"`
	BedrockRegion    *float64  `json:"bedrock_region_multiplier,omitempty"`
	PeakHours        *float64  `json:"peak_hours_multiplier,omitempty"`
	PeakUTCHours     []float64 `json:"peak_utc_hours,omitempty"`
	PeakUTCWeekdays  []float64 `json:"peak_utc_weekdays,omitempty"` // Monday is 1
	WebSearchPer1000 *float64  `json:"web_search_per_1000,omitempty"`
}

// modifierRow is a line of price_modifiers.csv. Where several set the same modifier, the last one applies.
type modifierRow struct {
	Span
	makerPattern    string
	modelPatterns   []string
	name            string
	rate            *float64
	hours, weekdays []float64
}

func (m *Modifiers) applyRow(row modifierRow) error {
	switch row.name {
	case "batch":
		m.Batch = row.rate
	case "flex":
		m.Flex = row.rate
	case "ultrafast":
		m.Ultrafast = row.rate
	case "us_region":
		m.USRegion = row.rate
	case "bedrock_region":
		m.BedrockRegion = row.rate
	case "peak_hours":
		m.PeakHours, m.PeakUTCHours, m.PeakUTCWeekdays = row.rate, row.hours, row.weekdays
	case "web_search":
		m.WebSearchPer1000 = row.rate
	default:
		return fmt.Errorf("unknown modifier %q", row.name)
	}
	return nil
}

func (r *modifierRow) matchesModel(maker, model string) bool {
	return matchesGlob(r.makerPattern, maker) &&
		slices.ContainsFunc(r.modelPatterns, func(pattern string) bool { return matchesGlob(pattern, model) })
}

func matchesGlob(pattern, name string) bool {
	isMatch, _ := path.Match(pattern, path.Base(name)) // the patterns are built in
	return isMatch
}

func readModifiers() ([]modifierRow, error) {
	const name = "data/price_modifiers.csv"
	data, err := sqlv1.Files.ReadFile(name)
	if err != nil {
		return nil, err
	}
	var rows []modifierRow
	columns := []string{"provider", "models", "modifier", "valid_from", "valid_to", "rate", "utc_hours", "utc_weekdays"}
	err = readRecords(name, data, columns, func(r *record) error {
		row := modifierRow{
			Span: r.parseSpan(), makerPattern: r.getName("provider"), modelPatterns: strings.Split(r.getName("models"), listSeparator),
			name: r.getName("modifier"), rate: r.parseRate("rate"),
			hours: r.parseList("utc_hours", spreadsheet.ParseCount), weekdays: r.parseList("utc_weekdays", spreadsheet.ParseCount),
		}
		rows = append(rows, row)
		return new(Modifiers).applyRow(row)
	})
	return rows, err
}
