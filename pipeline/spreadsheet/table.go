// Package spreadsheet reads CSV files as people and spreadsheets save them: with any usual separator and encoding,
// a title above the header, empty rows, the columns in any order and letter case, and local number and date formats.
package spreadsheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// DecodeText returns data as UTF-8 with LF line endings and no byte order mark.
func DecodeText(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))), err
}

// Table is a CSV file whose header has been read.
type Table struct {
	// Header holds the column names in lower case, with underscores for spaces and hyphens.
	Header     []string
	HeaderLine int

	reader        lenientReader
	columnIndexes map[string]int
}

// Open finds the first row of text that names at least two of knownColumns. It returns nil if there is none.
func Open(text []byte, knownColumns []string) *Table {
	for _, separator := range ",;\t|" {
		reader := newLenientReader(text, separator)
		if header := findHeader(reader, knownColumns); header != nil {
			table := &Table{Header: header, reader: reader, columnIndexes: map[string]int{}}
			table.HeaderLine, _ = reader.FieldPos(0)
			for i, name := range header {
				table.columnIndexes[name] = i
			}
			return table
		}
	}
	return nil
}

// HasColumn reports whether the header has the column.
func (t *Table) HasColumn(name string) bool { return slices.Contains(t.Header, name) }

// Row is one row of a table.
type Row struct {
	Line int
	// Err is set if the row is malformed. It does not quote the row.
	Err error

	*Table
	cells []string
}

// GetText returns the row's cell in column without surrounding spaces, or "" if there is none.
func (r *Row) GetText(column string) string {
	if i, ok := r.columnIndexes[column]; ok && i < len(r.cells) {
		return strings.TrimSpace(r.cells[i])
	}
	return ""
}

// ReadRows yields each row after the header that is not empty.
func (t *Table) ReadRows() iter.Seq[*Row] {
	return func(yield func(*Row) bool) {
		for {
			cells, err := t.reader.readCells()
			if errors.Is(err, io.EOF) {
				return
			} else if parseErr, ok := errors.AsType[*csv.ParseError](err); ok {
				yield(&Row{Line: parseErr.Line, Err: parseErr.Err, Table: t})
				return
			}
			if strings.TrimSpace(strings.Join(cells, "")) == "" {
				continue
			}
			row := &Row{Err: err, Table: t, cells: cells}
			row.Line, _ = t.reader.FieldPos(0)
			if len(cells) > len(t.Header) && strings.Join(cells[len(t.Header):], "") != "" {
				row.Err = fmt.Errorf("%d cells under %d columns", len(cells), len(t.Header))
			}
			if !yield(row) {
				return
			}
		}
	}
}

// findHeader returns the normalized cells of the first row that names at least two of columns, or nil.
func findHeader(reader lenientReader, columns []string) []string {
	for {
		cells, err := reader.Read()
		if err != nil {
			return nil
		}
		knownCount := 0
		for i, cell := range cells {
			cells[i] = strings.Join(strings.Fields(strings.ToLower(strings.ReplaceAll(cell, "-", " "))), "_")
			if slices.Contains(columns, cells[i]) {
				knownCount++
			}
		}
		if knownCount >= 2 {
			return cells
		}
	}
}

// lenientReader reads an unescaped quote as text, unless the cell would then extend over the following rows.
type lenientReader struct {
	*csv.Reader
	data []byte
}

func newLenientReader(data []byte, separator rune) lenientReader {
	reader := csv.NewReader(bytes.NewReader(data))
	reader.Comma, reader.Comment, reader.FieldsPerRecord, reader.LazyQuotes = separator, '#', -1, true
	reader.TrimLeadingSpace = separator != '\t'
	return lenientReader{reader, data}
}

var errUnclosedQuote = errors.New(`a quote is not closed; within a cell that begins with ", write each further one as ""`)

func (r lenientReader) readCells() ([]string, error) {
	start := r.InputOffset()
	cells, err := r.Read()
	if err != nil || !strings.Contains(strings.Join(cells, ""), "\n") {
		return cells, err
	}
	strict := newLenientReader(r.data[start:r.InputOffset()], r.Comma)
	strict.LazyQuotes = false
	if _, err := strict.Read(); err != nil {
		return cells, errUnclosedQuote
	}
	return cells, nil
}
