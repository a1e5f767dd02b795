package render

import (
	"encoding/csv"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tokenlake/tokenlake/internal/fields"
)

// CSVTable is a CSV table.
type CSVTable struct {
	Title  string // if set, a "# Title" line above the header
	Header []string
	Rows   [][]string // formatted by FormatCSVField

	isOptional bool
}

// WithTitle returns the table with a title.
func (s CSVTable) WithTitle(title string) CSVTable {
	s.Title = title
	return s
}

// MarkOptional returns the table with a title, as one that WriteCSV skips unless it was selected with WithoutTitle.
func (s CSVTable) MarkOptional(title string) CSVTable {
	s.Title, s.isOptional = title, true
	return s
}

// Name returns the table's --table name: the title up to any comma, as one lower-case word.
func (s CSVTable) Name() string {
	title, _, _ := strings.Cut(s.Title, ",")
	return strings.ReplaceAll(strings.ToLower(title), " ", "_")
}

// WithoutTitle returns the table as a plain table, which any CSV reader accepts.
func (s CSVTable) WithoutTitle() CSVTable { return CSVTable{Header: s.Header, Rows: s.Rows} }

// NewCSVTable returns rows as a table with their JSON names as the header. With columns, it keeps only
// those, in that order.
func NewCSVTable[T any](rows []T, columns ...string) CSVTable {
	byName, all := map[string]fields.Field{}, []string{}
	for _, field := range fields.List(reflect.TypeFor[T]()) {
		byName[field.Name], all = field, append(all, field.Name)
	}
	csvTable := CSVTable{Header: columns}
	if len(columns) == 0 {
		csvTable.Header = all
	}
	for i := range rows {
		row, cells := reflect.ValueOf(rows[i]), make([]string, len(csvTable.Header))
		for j, name := range csvTable.Header {
			if value := reflect.Indirect(row.FieldByIndex(byName[name].Index)); value.IsValid() {
				cells[j] = FormatCSVField(value.Interface())
			}
		}
		csvTable.Rows = append(csvTable.Rows, cells)
	}
	return csvTable
}

// FormatCSVField formats a value as a CSV field. Text that a spreadsheet would run as a
// formula gets a leading apostrophe.
func FormatCSVField(value any) string {
	text, isText := value.(string)
	if !isText {
		return FormatPlain(value)
	}
	text = Printable(text)
	if trimmed := strings.TrimSpace(text); trimmed != "" && strings.ContainsRune("=+-@", rune(trimmed[0])) {
		return "'" + text
	}
	return text
}

// FormatPlain formats a value without rounding or units; nil is empty.
func FormatPlain(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case time.Time:
		if value.IsZero() {
			return ""
		}
		return value.Format(time.RFC3339Nano)
	default:
		return Printable(fmt.Sprint(value))
	}
}

// WriteCSV writes the tables, with a blank line between them.
func WriteCSV(w io.Writer, csvTables ...CSVTable) error {
	for i, csvTable := range slices.DeleteFunc(slices.Clone(csvTables), func(s CSVTable) bool { return s.isOptional }) {
		var above string
		if i > 0 {
			above = "\n"
		}
		if csvTable.Title != "" { // never quoted, so that a reader can skip it as a comment
			above += "# " + csvTable.Title + "\n"
		}
		if _, err := io.WriteString(w, above); err != nil {
			return err
		}
		if err := csv.NewWriter(w).WriteAll(append([][]string{csvTable.Header}, csvTable.Rows...)); err != nil {
			return err
		}
	}
	return nil
}
