package render

import (
	"slices"
	"strings"
)

// Column is a table's column over rows of type T.
type Column[T any] struct {
	Header         string
	Cell           func(T) string
	IsRightAligned bool
	isNoWrap       bool
}

// NewTextColumn returns a column of text.
func NewTextColumn[T any](header string, cell func(T) string) Column[T] {
	return Column[T]{Header: header, Cell: cell}
}

// NewNumberColumn returns a column of numbers.
func NewNumberColumn[T any](header string, cell func(T) string) Column[T] {
	return Column[T]{Header: header, Cell: cell, IsRightAligned: true}
}

// NewNoWrapColumn returns a column of text that a terminal never shortens or wraps, such as paths.
func NewNoWrapColumn[T any](header string, cell func(T) string) Column[T] {
	return Column[T]{Header: header, Cell: cell, isNoWrap: true}
}

// Table adds a table. It omits a column whose cells are all empty, and
// adds nothing if there are no rows.
func Table[T any](d *Document, rows []T, columns ...Column[T]) {
	var t table
	for _, c := range columns {
		cells := make([]string, len(rows))
		for i, row := range rows {
			cells[i] = c.Cell(row)
		}
		if slices.ContainsFunc(cells, func(cell string) bool { return cell != "" }) {
			t = append(t, tableColumn{append([]string{c.Header}, cells...), c.IsRightAligned, c.isNoWrap})
		}
	}
	if len(t) > 0 {
		d.add(t)
	}
}

type table []tableColumn

type tableColumn struct {
	cells          []string // the header first
	isRightAligned bool
	isNoWrap       bool
}

func (c tableColumn) padCell(cell string, width int) string {
	if c.isRightAligned {
		return widths.FillLeft(cell, width)
	}
	return widths.FillRight(cell, width)
}

func (t table) renderMarkdown() string {
	lines := make([]strings.Builder, len(t[0].cells)+1)
	for _, c := range t {
		cells, width := make([]string, len(c.cells)), 3
		for i, cell := range c.cells {
			cells[i] = Escape(cell)
			width = max(width, widths.StringWidth(cells[i]))
		}
		rule := strings.Repeat("-", width)
		if c.isRightAligned {
			rule = rule[1:] + ":"
		}
		for i, cell := range slices.Insert(cells, 1, rule) {
			lines[i].WriteString("| " + c.padCell(cell, width) + " ")
		}
	}
	texts := make([]string, len(lines))
	for i := range lines {
		texts[i] = lines[i].String() + "|"
	}
	return strings.Join(texts, "\n")
}
