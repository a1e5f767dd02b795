// Package usage reports spend by group, by session and by five-hour window.
package usage

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

// Dimension is a column of spend that usage can be grouped by.
type Dimension struct {
	Name     string
	Column   string
	IsPeriod bool

	isImplied bool // added because another dimension needs it
}

var dimensions = []Dimension{
	{Name: "day", Column: "day", IsPeriod: true},
	{Name: "week", Column: "week", IsPeriod: true},
	{Name: "month", Column: "month", IsPeriod: true},
	{Name: "source", Column: "source"},
	{Name: "model", Column: "model_name"},
	{Name: "project", Column: "project"},
	{Name: "repository", Column: "repository"},
	{Name: "branch", Column: "git_branch"},
	{Name: "ticket", Column: "ticket"},
	{Name: "pull_request", Column: "pull_request"},
	{Name: "session", Column: "session_id"},
	{Name: "scope", Column: "scope"},
	{Name: "agent", Column: "agent"},
	{Name: "skill", Column: "skill"},
	{Name: "mcp_server", Column: "mcp_server"},
	{Name: "effort", Column: "effort"},
	{Name: "entrypoint", Column: "entrypoint"},
	{Name: "account", Column: "account"},
	{Name: "host", Column: "host"},
	{Name: "user", Column: "user"},
	{Name: "cost_center", Column: "cost_center"},
}

func (d Dimension) formatHeader() string {
	words := strings.NewReplacer("mcp_", "MCP ", "_", " ").Replace(d.Name)
	return strings.ToUpper(words[:1]) + words[1:]
}

// ListDimensionNames returns the valid values of Options.By, separated by commas.
func ListDimensionNames() string {
	var names []string
	for _, d := range dimensions {
		names = append(names, d.Name)
	}
	return strings.Join(names, ", ")
}

func parseDimensions(names []string) ([]Dimension, error) {
	var by []Dimension
	for _, name := range names {
		i := slices.IndexFunc(dimensions, func(d Dimension) bool { return strings.EqualFold(d.Name, strings.TrimSpace(name)) })
		if i < 0 {
			return nil, report.NewOptionError("cannot group by %q: choose from %s", name, ListDimensionNames())
		}
		if !slices.Contains(by, dimensions[i]) {
			by = append(by, dimensions[i])
		}
	}
	if len(by) == 0 {
		return nil, report.NewOptionError("--by needs one or more of %s", ListDimensionNames())
	}
	// Branches of different projects are unrelated, even if they have the same name.
	hasDimension := func(name string) bool {
		return slices.ContainsFunc(by, func(d Dimension) bool { return d.Name == name })
	}
	if hasDimension("branch") && !hasDimension("project") && !hasDimension("repository") {
		by = append(by, Dimension{Name: "project", Column: "project", isImplied: true})
	}
	return by, nil
}

type usageRow struct {
	Labels  warehouse.StringList `json:"labels"` // one per Dimension
	IsTotal bool                 `json:"is_total"`
	report.Totals
}

// Options configures Load.
type Options struct {
	By []string // names of dimensions
}

// Report is spend by the chosen dimensions.
type Report struct {
	by     []Dimension
	rows   []usageRow // the groups, then their total
	groups []usageRow
	total  report.Totals
	report.Warnings
}

// Load returns the report usage.
func Load(ctx context.Context, session *warehouse.Session, options Options) (*Report, error) {
	by, err := parseDimensions(options.By)
	if err != nil {
		return nil, err
	}
	rows, err := warehouse.QueryRows[usageRow](ctx, session, "usage/groups", struct{ By []Dimension }{by})
	if err != nil {
		return nil, err
	}
	r := &Report{by: by, rows: rows}
	if last := len(rows) - 1; last >= 0 {
		r.groups, r.total = rows[:last], rows[last].Totals
		r.Notices = report.ListUnpricedNotices(r.total.HighUnpricedPct)
	}
	return r, nil
}

// MarshalJSON implements json.Marshaler.
func (r *Report) MarshalJSON() ([]byte, error) {
	return json.Marshal(render.Object{{Key: "rows", Value: buildJSONRows(r.by, r.groups)}, {Key: "total", Value: r.total}})
}

// ListCSVTables implements report.Report.
func (r *Report) ListCSVTables() []render.CSVTable {
	return []render.CSVTable{buildCSVTable(r.by, r.groups)}
}

func buildJSONRows(by []Dimension, rows []usageRow) []render.Merged {
	objects := make([]render.Merged, len(rows))
	for i, row := range rows {
		keys := make(render.Object, len(by))
		for j, d := range by {
			if keys[j].Key = d.Name; row.Labels[j] != "" {
				keys[j].Value = row.Labels[j]
			}
		}
		objects[i] = render.Merged{keys, row.Totals}
	}
	return objects
}

func buildCSVTable(by []Dimension, rows []usageRow) render.CSVTable {
	totals := make([]report.Totals, len(rows))
	for i, row := range rows {
		totals[i] = row.Totals
	}
	table := render.NewCSVTable(totals)
	for j, d := range by {
		position := j
		if d.isImplied { // last, so that the other columns' positions follow from --by
			position = len(table.Header)
		}
		table.Header = slices.Insert(table.Header, position, d.Name)
		for i, row := range rows {
			table.Rows[i] = slices.Insert(table.Rows[i], position, render.FormatCSVField(row.Labels[j]))
		}
	}
	return table
}

// WriteMarkdown implements report.Report.
func (r *Report) WriteMarkdown(d *render.Document) {
	by, rows, total := r.by, r.rows, r.total
	var names []string
	var columns []render.Column[usageRow]
	for i, dimension := range by {
		names = append(names, dimension.Name)
		columns = append(columns, newLabelColumn(dimension, i, rows))
	}
	d.Title("Usage by " + strings.Join(names, ", "))
	if len(rows) == 0 {
		d.Paragraph(report.NoDataMessage)
		return
	}
	newTokenColumn := func(header string, getCount func(report.Totals) int64) render.Column[usageRow] {
		return report.NewTotalsColumn[usageRow](header, func(t report.Totals) string { return render.FormatTokens(getCount(t)) })
	}
	render.Table(d, rows, slices.Concat(columns, []render.Column[usageRow]{
		report.NewCallsColumn[usageRow](),
		newTokenColumn("Input", func(t report.Totals) int64 { return t.InputTokens }),
		newTokenColumn("Cache read", func(t report.Totals) int64 { return t.CacheReadTokens }),
		newTokenColumn("Cache write", func(t report.Totals) int64 { return t.CacheWriteTokens }),
		newTokenColumn("Output", func(t report.Totals) int64 { return t.OutputTokens }),
	}, report.NewCostColumns(rows))...)
	d.Paragraph(total.DescribeValuation(), total.DescribeUnlogged(), report.ListPriceNote)
}

func newLabelColumn(dimension Dimension, index int, rows []usageRow) render.Column[usageRow] {
	getLabel := func(row usageRow) string { return row.Labels[index] }
	formatLabel := func(row usageRow) string { return report.FormatName(getLabel(row)) }
	switch dimension.Name {
	case "project":
		formatLabel = report.NewProjectLabeler(rows, getLabel)
	case "session":
		formatLabel = report.NewSessionLabeler(rows, getLabel)
	case "week":
		formatLabel = func(row usageRow) string { return report.FormatWeek(getLabel(row)) }
	}
	return render.NewTextColumn(dimension.formatHeader(), func(row usageRow) string {
		switch {
		case !row.IsTotal:
			return formatLabel(row)
		case index == 0:
			return "Total"
		default:
			return ""
		}
	})
}
