package prices

import (
	"bytes"
	"encoding/csv"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// FormatCells returns the row's cells, in the order of Columns.
func (r *Row) FormatCells() []string {
	cells := []string{r.Provider, r.Model, strings.Join(r.Aliases, listSeparator), FormatTime(r.From), FormatTime(r.To)}
	for _, values := range r.ListValues() {
		cells = append(cells, FormatValues(values))
	}
	return append(cells, r.Source)
}

// FormatValues formats the numbers of one cell of a prices file.
func FormatValues(values []float64) string {
	items := make([]string, len(values))
	for i, value := range values {
		items[i] = strconv.FormatFloat(value, 'f', -1, 64)
	}
	return strings.Join(items, listSeparator)
}

// FormatTime formats a bound of a Span as a cell of a prices file.
func FormatTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return strings.TrimSuffix(t.UTC().Format(time.RFC3339), "T00:00:00Z")
}

// FormatLine joins cells into a line of a prices file, without a newline.
func FormatLine(cells []string) string {
	var line bytes.Buffer
	_ = csv.NewWriter(&line).WriteAll([][]string{cells}) // writing to a bytes.Buffer cannot fail
	return strings.TrimSuffix(line.String(), "\n")
}

// AppendRows adds newRows to a prices file whose content is text and whose rows are oldRows.
// It keeps text unchanged if its header begins with Columns and no new row has the key of an old one.
// Otherwise it formats all rows again, which drops comment lines, and isRewritten is true unless text is empty.
func AppendRows(text []byte, oldRows, newRows []Row) (result []byte, isRewritten bool) {
	newKeys := map[rowKey]bool{}
	for _, row := range newRows {
		newKeys[row.getKey()] = true
	}
	keptRows := slices.DeleteFunc(slices.Clone(oldRows), func(row Row) bool { return newKeys[row.getKey()] })
	var extraColumns []string
	if len(oldRows) > 0 {
		extraColumns = slices.Sorted(maps.Keys(oldRows[0].ExtraCells))
	}
	lines := []string{strings.TrimRight(string(text), " \t\n")}
	if len(keptRows) < len(oldRows) || !strings.Contains("\n"+lines[0], "\n"+FormatLine(Columns)) {
		isRewritten = lines[0] != ""
		lines, newRows = []string{FormatLine(slices.Concat(Columns, extraColumns))}, append(keptRows, newRows...)
	}
	for _, row := range newRows {
		cells := row.FormatCells()
		for _, column := range extraColumns {
			cells = append(cells, row.ExtraCells[column])
		}
		lines = append(lines, FormatLine(cells))
	}
	return []byte(strings.Join(lines, "\n") + "\n"), isRewritten
}
