package report

import (
	"io"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/render"
)

// The output formats.
const (
	FormatMarkdown = "markdown"
	FormatHTML     = "html"
	FormatJSON     = "json"
	FormatCSV      = "csv"
)

// Output is a report with its metadata, ready to be written in any format.
type Output struct {
	Report Report
	Meta   Meta
}

// ShowsMeta reports whether the output includes its metadata in format.
func (o Output) ShowsMeta(format string) bool {
	_, omitsMeta := o.Report.(interface{ omitMeta() })
	return !omitsMeta && format != FormatCSV
}

// WriteJSON writes the report as JSON.
func (o Output) WriteJSON(w io.Writer) error {
	if !o.ShowsMeta(FormatJSON) {
		return render.WriteJSON(w, o.Report)
	}
	return render.WriteJSON(w, render.Merged{render.Object{{Key: "meta", Value: o.Meta}}, o.Report})
}

// WriteCSV writes the table named tableName, or the report's default tables if tableName is "".
func (o Output) WriteCSV(w io.Writer, tableName string) error {
	tables := o.Report.ListCSVTables()
	if tableName == "" {
		return render.WriteCSV(w, tables...)
	}
	var names []string
	for _, table := range tables {
		if table.Name() == strings.ToLower(tableName) {
			return render.WriteCSV(w, table.WithoutTitle())
		} else if table.Title != "" {
			names = append(names, table.Name())
		}
	}
	if len(names) == 0 {
		return NewOptionError("this report has no tables to choose from: omit --table")
	}
	return NewOptionError("unknown table %q: choose from %s", tableName, strings.Join(names, ", "))
}

// BuildDocument returns the report as a page, with the notices before it and the metadata after it.
func (o Output) BuildDocument() *render.Document {
	d := &render.Document{}
	if !o.ShowsMeta(FormatMarkdown) {
		o.Report.WriteMarkdown(d)
		return d
	}
	for _, notice := range o.Meta.Notices {
		d.Textf("> %s", notice)
	}
	o.Report.WriteMarkdown(d)
	d.Paragraph(o.Meta.describeFilters(), o.Meta.describeMethod())
	return d
}
