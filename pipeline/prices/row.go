// Package prices reads price tables and overlays the user's on the built-in one.
// It decides which row applies to a model at a given time; SQL computes the cost of a call.
package prices

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/config"
	sqlv1 "github.com/tokenlake/tokenlake/sql/v1"

	"github.com/tokenlake/tokenlake/pipeline/spreadsheet"
)

// Columns are the columns of a prices file.
var Columns = []string{
	"provider", "model", "aliases", "valid_from", "valid_to",
	"input", "cache_read", "cache_write_5m", "cache_write_1h", "output",
	"long_context_threshold", "long_input_multiplier", "long_output_multiplier", "fast_multiplier", "source",
}

// BuiltInPath is the path of the built-in prices in the source tree.
const BuiltInPath = "sql/v1/data/prices.csv"

// ImportedSourcePrefix begins the source of every row that a catalogue import wrote.
const ImportedSourcePrefix = "imported from "

// Row is one line of a prices file.
type Row struct {
	Provider string // "" for the model's maker
	Model    string
	Aliases  []string
	Span
	Rates
	Source     string
	ExtraCells map[string]string // by column name, the cells of the columns that are not in Columns
	Line       int
}

// IsImported reports whether a catalogue import wrote the row.
func (r *Row) IsImported() bool { return strings.HasPrefix(r.Source, ImportedSourcePrefix) }

// Span is the half-open interval [From, To). A zero bound is unbounded.
type Span struct {
	From time.Time `json:"valid_from,omitzero"`
	To   time.Time `json:"valid_to,omitzero"`
}

// Contains reports whether t is in the span. The zero time precedes all others.
func (s Span) Contains(t time.Time) bool {
	return !t.Before(s.From) && (s.To.IsZero() || t.Before(s.To))
}

// ReadBuiltIn returns the rows of the built-in price table.
func ReadBuiltIn() ([]Row, error) {
	const name = "data/prices.csv"
	data, err := sqlv1.Files.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return Parse(name, data)
}

// ReadFile returns the rows of the prices file at path, or none if it does not exist.
func ReadFile(path string) ([]Row, error) {
	data, err := config.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Parse returns the rows of a prices file. Its errors begin with fileName and the line number.
func Parse(fileName string, data []byte) ([]Row, error) {
	var rows []Row
	lines := map[rowKey]int{}
	err := readRecords(fileName, data, Columns, func(r *record) error {
		row := parseRow(r)
		switch {
		case row.Model == "":
			return errors.New("the model is missing")
		case !row.To.IsZero() && !row.To.After(row.From):
			return errors.New("valid_to must be after valid_from")
		case lines[row.getKey()] != 0:
			return fmt.Errorf("%q already has a price with the same valid_from, on line %d", row.Model, lines[row.getKey()])
		}
		rows, lines[row.getKey()] = append(rows, row), row.Line
		return nil
	})
	if err != nil {
		return nil, err
	}
	return rows, nil
}

// rowKey is unique in a prices file. Rows with different keys may overlap: the later valid_from applies.
type rowKey struct {
	provider, model string
	from            time.Time
}

func (r *Row) getKey() rowKey { return rowKey{r.Provider, r.Model, r.From} }

func parseRow(r *record) Row {
	row := Row{
		Provider: r.getName("provider"), Model: r.getName("model"), Source: r.GetText("source"), Line: r.Line,
		Aliases: strings.FieldsFunc(r.getName("aliases"), func(c rune) bool { return c == '|' || c == ' ' }),
		Span:    r.parseSpan(),
	}
	row.BaseRates = BaseRates{
		Input: r.parseRate("input"), CacheRead: r.parseRate("cache_read"), CacheWrite5m: r.parseRate("cache_write_5m"),
		CacheWrite1h: r.parseRate("cache_write_1h"), Output: r.parseRate("output"), FastMultiplier: r.parseRate("fast_multiplier"),
	}
	row.SetSteps(parseSteps(r))
	for _, column := range r.Header {
		if column != "" && !slices.Contains(Columns, column) {
			if row.ExtraCells == nil {
				row.ExtraCells = map[string]string{}
			}
			row.ExtraCells[column] = r.GetText(column)
		}
	}
	return row
}

func parseSteps(r *record) []Step {
	thresholds := r.parseList("long_context_threshold", spreadsheet.ParseCount)
	inputMultipliers, outputMultipliers := r.parseList("long_input_multiplier", spreadsheet.ParseDecimal), r.parseList("long_output_multiplier", spreadsheet.ParseDecimal)
	if len(thresholds) > 0 && (len(inputMultipliers) != len(thresholds) || len(outputMultipliers) != len(thresholds)) {
		r.setError(errors.New("long_context_threshold needs one long_input_multiplier and one long_output_multiplier per threshold"))
		return nil
	}
	var steps []Step
	for i, threshold := range thresholds {
		if i > 0 && threshold <= thresholds[i-1] {
			r.rejectCell("long_context_threshold", "the thresholds in ascending order, such as 32000|128000")
		}
		steps = append(steps, Step{threshold, inputMultipliers[i], outputMultipliers[i]})
	}
	return steps
}
