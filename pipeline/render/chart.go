package render

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"
)

// Chart is a bar chart of dollars.
type Chart struct {
	Name   string // the suffix of its file name
	Title  string
	Series []string // the legend, of MaxSeries names at most
	Colors []Color  // by series; nil for the default colors
	Groups []Group
}

// Group is the adjacent bars that share one axis label.
type Group struct {
	Label, Note string
	Stacks      []Stack
}

// Stack is one bar.
type Stack struct {
	Label string    // written at its end
	USD   []float64 // by series
}

// computeExtent returns how far the bar reaches below and above zero.
func (s Stack) computeExtent() (low, high float64) {
	for _, amount := range s.USD {
		low, high = low+min(amount, 0), high+max(amount, 0)
	}
	return low, high
}

func (c Chart) computeExtent() (low, high float64) {
	for _, group := range c.Groups {
		for _, stack := range group.Stacks {
			below, above := stack.computeExtent()
			low, high = min(low, below), max(high, above)
		}
	}
	return low, high
}

// Chart adds a chart, unless it has nothing to draw. Markdown shows it only after LinkCharts.
func (d *Document) Chart(c Chart) {
	if low, high := c.computeExtent(); high-low >= minUSD {
		d.add(&chartBlock{Chart: c})
	}
}

type chartBlock struct {
	Chart
	file string
}

func (f *chartBlock) renderMarkdown() string {
	if f.file == "" {
		return ""
	}
	// PathEscape does not escape a colon, so the text before it would parse as a URL scheme.
	return "![" + Escape(f.Title) + "](" + strings.ReplaceAll(url.QueryEscape(f.file), "+", "%20") + ")"
}

func (*chartBlock) renderTerminal(Terminal) []string { return nil }

// File is a file that a page links to.
type File struct {
	Path string
	Data []byte
}

// buildChartPath returns the path of a chart's file in the directory of page. ok is false unless page has a Markdown extension.
func buildChartPath(page, name string) (path string, ok bool) {
	extension := filepath.Ext(page)
	return strings.TrimSuffix(page, extension) + "-" + name + ".svg",
		slices.Contains([]string{".md", ".markdown"}, strings.ToLower(extension))
}

// LinkCharts links the charts from a document that will be saved as page, and returns their files.
func (d *Document) LinkCharts(page string) []File {
	var files []File
	for i, b := range d.blocks {
		if chart, isChart := b.(*chartBlock); isChart {
			if path, ok := buildChartPath(page, chart.Name); ok {
				chart.file, files = filepath.Base(path), append(files, File{path, chart.renderSVG()})
				d.removeBars(i + 1)
			}
		}
	}
	return files
}

// removeBars removes the text bars from the block at index, if it is a table. The chart before it shows the same values.
func (d *Document) removeBars(index int) {
	if index < len(d.blocks) {
		if t, isTable := d.blocks[index].(table); isTable {
			d.blocks[index] = slices.DeleteFunc(t, func(c tableColumn) bool { return isBars(c.cells) })
		}
	}
}

// DeclareCharts names all the charts that this kind of page can have, for ListOmittedCharts.
func (d *Document) DeclareCharts(names ...string) { d.chartNames = names }

// ListOmittedCharts returns the paths of the declared charts that the document does not contain.
func (d *Document) ListOmittedCharts(page string) []string {
	var paths []string
	for _, name := range d.chartNames {
		isDrawn := slices.ContainsFunc(d.blocks, func(b block) bool {
			f, ok := b.(*chartBlock)
			return ok && f.Name == name
		})
		if path, ok := buildChartPath(page, name); ok && !isDrawn {
			paths = append(paths, path)
		}
	}
	return paths
}
