package render

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	columnGap     = "  "
	minBarWidth   = 8
	minTextWidth  = 10
	minProseWidth = 24
)

// columnLayout is a column whose width is being reduced to fit the terminal.
type columnLayout struct {
	tableColumn  // of printable cells, without the header
	header       string
	isBar        bool
	naturalWidth int // of the widest cell
	width        int
}

// shrinkRules are applied in order, each only as far as needed. Each returns the minimum width that it allows a column.
var shrinkRules = []func(*columnLayout) int{
	func(c *columnLayout) int { return c.getMinWidthIf(c.isBar, minBarWidth) },
	func(c *columnLayout) int { return c.getMinWidthIf(!c.isBar, c.naturalWidth) }, // wraps the header
	func(c *columnLayout) int {
		return c.getMinWidthIf(c.isText() && slices.ContainsFunc(c.cells, startsWithLetter), c.computeMinTextWidth())
	},
	func(c *columnLayout) int { return c.getMinWidthIf(c.isBar, 0) },
	func(c *columnLayout) int { return c.getMinWidthIf(c.isText(), c.computeMinTextWidth()) }, // puts the time below the date
}

func (t table) renderTerminal(terminal Terminal) []string {
	columns := make([]*columnLayout, len(t))
	for i, c := range t {
		columns[i] = newColumnLayout(c)
	}
	excess := func() int {
		total := -len(columnGap)
		for _, c := range columns {
			if c.width > 0 {
				total += c.width + len(columnGap)
			}
		}
		return total - terminal.Width
	}
	for _, getMinWidth := range shrinkRules {
		if excess() <= 0 {
			break
		}
		minWidths := make([]int, len(columns))
		for i, c := range columns {
			minWidths[i] = getMinWidth(c)
		}
		for excess() > 0 && shrinkWidestColumn(columns, minWidths) {
			continue
		}
	}
	if excess() > 0 {
		return terminal.renderRecords(columns)
	}
	return terminal.renderGrid(slices.DeleteFunc(columns, func(c *columnLayout) bool { return c.width == 0 }))
}

func shrinkWidestColumn(columns []*columnLayout, minWidths []int) bool {
	var widest *columnLayout
	for i, c := range columns {
		if c.width > minWidths[i] && (widest == nil || c.width > widest.width) {
			widest = c
		}
	}
	if widest == nil {
		return false
	}
	if widest.width--; widest.isBar && widest.width < minBarWidth {
		widest.width = 0
	}
	return true
}

func newColumnLayout(column tableColumn) *columnLayout {
	c := &columnLayout{tableColumn: column, header: Printable(column.cells[0]), isBar: isBars(column.cells[1:])}
	c.cells = nil
	for _, cell := range column.cells[1:] {
		cell = Printable(cell)
		c.cells, c.naturalWidth = append(c.cells, cell), max(c.naturalWidth, widths.StringWidth(cell))
	}
	c.width = max(c.naturalWidth, widths.StringWidth(c.header))
	return c
}

func (c *columnLayout) isText() bool { return !c.isRightAligned && !c.isNoWrap && !c.isBar }

func (c *columnLayout) getMinWidthIf(applies bool, minWidth int) int {
	switch {
	case !applies:
		return c.width
	case minWidth == 0:
		return 0
	default:
		return max(minWidth, measureLongestWord(c.header))
	}
}

// computeMinTextWidth returns the smallest width at which the cells are still readable and distinct.
func (c *columnLayout) computeMinTextWidth() int {
	minWidth, names := max(minTextWidth, min(c.naturalWidth/3, minProseWidth)), map[string]bool{}
	for _, cell := range c.cells {
		if isName(cell) {
			names[cell] = true
		} else {
			minWidth = max(minWidth, measureLongestWord(cell))
		}
	}
	for width := c.naturalWidth - 1; width >= minWidth; width-- {
		short := map[string]bool{}
		for name := range names {
			short[truncateMiddle(name, width)] = true
		}
		if len(short) < len(names) {
			return width + 1
		}
	}
	return min(minWidth, c.naturalWidth)
}

// isName reports whether a cell may be truncated in the middle. Numbers, dates, absolute
// paths and FILE:LINE may not, and several words are wrapped instead.
func isName(cell string) bool { return startsWithLetter(cell) && !strings.ContainsAny(cell, " :") }

func startsWithLetter(cell string) bool {
	first, _ := utf8.DecodeRuneInString(cell)
	return unicode.IsLetter(first)
}

func measureLongestWord(text string) (width int) {
	for _, w := range splitWords(text) {
		width = max(width, w.width)
	}
	return width
}

func (c *columnLayout) wrapCell(cell string) []string {
	switch {
	case c.isBar && c.width < c.naturalWidth:
		return []string{FormatBar(measureBar(cell), float64(c.naturalWidth), c.width)}
	case widths.StringWidth(cell) <= c.width:
		return []string{cell}
	case isName(cell):
		return []string{truncateMiddle(cell, c.width)}
	default:
		return wrapWords(splitWords(cell), c.width, "", "")
	}
}

func (t Terminal) renderGrid(columns []*columnLayout) []string {
	var lines []string
	addRow := func(style string, getLines func(*columnLayout) []string) {
		cells, height := make([][]string, len(columns)), 1
		for i, c := range columns {
			cells[i] = getLines(c)
			height = max(height, len(cells[i]))
		}
		for line := range height {
			texts := make([]string, len(columns))
			for i, c := range columns {
				if line < len(cells[i]) {
					texts[i] = cells[i][line]
				}
				texts[i] = c.padCell(texts[i], c.width)
			}
			lines = append(lines, t.applyStyle(style, strings.TrimRight(strings.Join(texts, columnGap), " ")))
		}
	}
	header := func(c *columnLayout) []string { return wrapWords(splitWords(c.header), c.width, "", "") }
	headerHeight := 0
	for _, c := range columns {
		headerHeight = max(headerHeight, len(header(c)))
	}
	addRow(bold, func(c *columnLayout) []string {
		return append(make([]string, headerHeight-len(header(c))), header(c)...)
	})
	addRow(faint, func(c *columnLayout) []string { return []string{strings.Repeat("─", c.width)} })
	for row := 0; len(columns) > 0 && row < len(columns[0].cells); row++ {
		addRow("", func(c *columnLayout) []string { return c.wrapCell(c.cells[row]) })
	}
	return lines
}

// renderRecords is for a table that cannot fit: each row becomes a paragraph of labelled values,
// none of them truncated, with any path on a line of its own.
func (t Terminal) renderRecords(columns []*columnLayout) []string {
	const indent = "  "
	var lines []string
	for row := range columns[0].cells {
		var words []word
		var paths []string
		for i, c := range columns {
			cell := c.cells[row]
			if c.isBar || cell == "" {
				continue
			}
			if c.isNoWrap {
				paths = append(paths, indent+cell)
				continue
			}
			label, style := "", bold
			if i > 0 || c.isRightAligned {
				label, style = strings.TrimPrefix(c.header+": ", ": "), ""
			}
			field := word{t.applyStyle(faint, label) + t.applyStyle(style, strings.TrimSpace(cell)) + " ", widths.StringWidth(label+cell) + 1}
			if field.width <= t.Width-len(indent) {
				words = append(words, field)
			} else {
				words = append(words, splitWords(label+cell)...)
			}
		}
		for _, line := range wrapWords(words, t.Width, "", indent) {
			lines = append(lines, strings.TrimRight(line, " "))
		}
		lines = append(lines, paths...)
	}
	return lines
}
