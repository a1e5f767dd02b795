package sqlquery

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/sqlmodel"
)

var errNoQuery = report.NewOptionError(`give a query, such as: report sql "select sum(cost_usd) from spend"`)

var (
	missingTable = regexp.MustCompile(`Table with name "?(.+?)"? does not exist`)
	errorClass   = regexp.MustCompile(`^(Binder|Parser|Catalog) Error: `)
	// DuckDB follows a message with an excerpt of the query, or with every signature of a function.
	errorContextPattern = regexp.MustCompile(`(?s)\n\s*(LINE \d+:|Candidate functions:).*`)
	errorLine           = regexp.MustCompile(`\nLINE (\d+):`)
)

// formatQueryError returns an error of DuckDB's as one line.
func formatQueryError(err error, query string, views []*sqlmodel.Model) error {
	failure, ok := errors.AsType[*duckdb.Error](err)
	switch {
	case err.Error() == "empty query": // nothing but comments; the driver does not export this error
		return errNoQuery
	case !ok:
		return err
	}
	// DuckDB's own suggestion would be among the few views that the query names.
	if match := missingTable.FindStringSubmatch(failure.Msg); match != nil {
		return newUnknownViewError(match[1], views)
	}
	message := errorClass.ReplaceAllString(errorContextPattern.ReplaceAllString(failure.Msg, ""), "")
	message = strings.Join(strings.Fields(strings.ReplaceAll(message, "Candidate bindings:", "Similar columns:")), " ")
	if match := errorLine.FindStringSubmatch(failure.Msg); match != nil && strings.Contains(strings.TrimSpace(query), "\n") {
		message = "line " + match[1] + ": " + message
	}
	if strings.Contains(failure.Msg, "Candidate bindings") {
		message += " (report sql --list VIEW shows all)"
	}
	return errors.New(message)
}

func newUnknownViewError(name string, views []*sqlmodel.Model) error {
	typed := strings.ToLower(name)
	nearest := slices.MinFunc(views, func(a, b *sqlmodel.Model) int {
		return computeEditDistance(typed, a.Name) - computeEditDistance(typed, b.Name)
	}).Name
	if distance := computeEditDistance(typed, nearest); distance > 0 && distance <= 2 {
		return fmt.Errorf("there is no view %q: did you mean %s?", name, nearest)
	}
	return fmt.Errorf("there is no view %q: report sql --list shows them", name)
}

// computeEditDistance counts the bytes to insert, delete or replace to turn a into b.
func computeEditDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
