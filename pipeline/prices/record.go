package prices

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/spreadsheet"
)

// listSeparator separates the values of a cell that holds several.
const listSeparator = "|"

// maxNumber is the exclusive upper limit of a number in a prices file.
const maxNumber = 1e9

// record is a row of a prices file. Err is its first error.
type record struct{ *spreadsheet.Row }

// readRecords calls handle for each row of a CSV file with some of columns, and stops at the first error.
func readRecords(fileName string, data []byte, columns []string, handle func(*record) error) error {
	if len(bytes.TrimSpace(data)) == 0 {
		return nil
	}
	table := spreadsheet.Open(data, columns)
	if table == nil {
		return fmt.Errorf("%s: no header row; expected %s", fileName, strings.Join(columns, ","))
	}
	if err := validateHeader(table.Header, columns); err != nil {
		return fmt.Errorf("%s:%d: %w", fileName, table.HeaderLine, err)
	}
	for row := range table.ReadRows() {
		if err := handle(&record{row}); cmp.Or(row.Err, err) != nil {
			return fmt.Errorf("%s:%d: %w", fileName, row.Line, cmp.Or(row.Err, err))
		}
	}
	return nil
}

func (r *record) getName(column string) string { return strings.ToLower(r.GetText(column)) }

func (r *record) setError(err error) { r.Err = cmp.Or(r.Err, err) }

func (r *record) rejectCell(column, expected string) {
	r.setError(fmt.Errorf("%s is %q; write %s", column, r.GetText(column), expected))
}

// parseList returns the numbers in a cell, or nil if it is empty.
func (r *record) parseList(column string, parseNumber func(string) (float64, bool)) []float64 {
	if r.GetText(column) == "" {
		return nil
	}
	var values []float64
	for item := range strings.SplitSeq(r.GetText(column), listSeparator) {
		value, ok := parseNumber(strings.Trim(item, "$ \u00a0"))
		if !ok || value < 0 || value >= maxNumber {
			r.rejectCell(column, "a number such as 3.75")
		}
		values = append(values, value)
	}
	return values
}

// parseRate returns the number in a cell, or nil if it is empty.
func (r *record) parseRate(column string) *float64 {
	values := r.parseList(column, spreadsheet.ParseDecimal)
	if len(values) == 0 {
		return nil
	}
	if len(values) > 1 {
		r.rejectCell(column, "a single number")
	}
	return &values[0]
}

func (r *record) parseSpan() Span { return Span{r.parseTime("valid_from"), r.parseTime("valid_to")} }

func (r *record) parseTime(column string) time.Time {
	text := r.GetText(column)
	if text == "" {
		return time.Time{}
	}
	t, ok := spreadsheet.ParseTime(text)
	if !ok {
		r.rejectCell(column, "a date as year-month-day, such as 2026-03-13")
	}
	return t
}
