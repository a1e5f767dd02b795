package sqlquery

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/sqlmodel"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

var layerTitles = map[sqlmodel.Layer]string{
	sqlmodel.LayerMarts:        "Metrics",
	sqlmodel.LayerStaging:      "Facts, under the filters",
	sqlmodel.LayerLake:         "Facts, as stored",
	sqlmodel.LayerData:         "Prices, rules and settings",
	sqlmodel.LayerChecks:       "Checks, which should have no rows",
	sqlmodel.LayerIntermediate: "Internal views, which may change in any release",
}

// ViewSummary is a view without its columns.
type ViewSummary struct {
	Name    string         `json:"view"`
	Layer   sqlmodel.Layer `json:"layer"`
	Grain   string         `json:"grain"`
	Comment string         `json:"comment"`
}

func summarizeView(model *sqlmodel.Model) ViewSummary {
	return ViewSummary{model.Name, model.Layer, model.Grain, model.Description}
}

// ViewList lists views, the most useful layer first.
type ViewList struct {
	report.WithoutMeta
	Views []ViewSummary `json:"views"`
}

// ListViews returns the public views, followed by the internal ones if includeInternal is set.
func ListViews(catalog *sqlmodel.Catalog, includeInternal bool) *ViewList {
	list := &ViewList{}
	models := catalog.ListViews()
	for _, layer := range sqlmodel.ViewLayers {
		for _, model := range models {
			if model.Layer == layer && (includeInternal || layer != sqlmodel.LayerIntermediate) {
				list.Views = append(list.Views, summarizeView(model))
			}
		}
	}
	return list
}

// ListCSVTables implements report.Report.
func (l *ViewList) ListCSVTables() []render.CSVTable {
	return []render.CSVTable{render.NewCSVTable(l.Views)}
}

// WriteMarkdown implements report.Report.
func (l *ViewList) WriteMarkdown(d *render.Document) {
	d.Title("Views")
	d.Paragraph("Start with `spend`. `report sql --list VIEW` shows a view's columns.")
	for _, layer := range sqlmodel.ViewLayers {
		views := slices.DeleteFunc(slices.Clone(l.Views), func(v ViewSummary) bool { return v.Layer != layer })
		if len(views) == 0 {
			continue
		}
		d.Section(layerTitles[layer])
		render.Table(d, views,
			render.NewTextColumn("View", func(v ViewSummary) string { return v.Name }),
			render.NewTextColumn("Purpose", func(v ViewSummary) string { return firstSentence.FindString(v.Comment) }),
			render.NewTextColumn("Rows", func(v ViewSummary) string { return v.Grain }))
	}
}

var firstSentence = regexp.MustCompile(`^.*?(\?|\. |$)`)

// ViewDescription is a view with its columns.
type ViewDescription struct {
	report.WithoutMeta
	ViewSummary
	Columns []warehouse.Column `json:"columns"`
}

// DescribeView returns the columns of the view of that name.
func DescribeView(ctx context.Context, session *warehouse.Session, name string) (*ViewDescription, error) {
	model := session.Catalog.Lookup(strings.ToLower(name))
	if model == nil || !model.IsView() {
		return nil, newUnknownViewError(name, session.Catalog.ListViews())
	}
	views, err := session.Describe(ctx, model)
	if err != nil {
		return nil, err
	}
	return &ViewDescription{ViewSummary: summarizeView(model), Columns: views[len(views)-1].Columns}, nil
}

// ListCSVTables implements report.Report.
func (v *ViewDescription) ListCSVTables() []render.CSVTable {
	return []render.CSVTable{render.NewCSVTable(v.Columns)}
}

// WriteMarkdown implements report.Report.
func (v *ViewDescription) WriteMarkdown(d *render.Document) {
	d.Title(v.Name)
	d.Textf("%s It has %s.", v.Comment, v.Grain)
	render.Table(d, v.Columns,
		render.NewTextColumn("Column", func(c warehouse.Column) string { return c.Name }),
		render.NewTextColumn("Type", func(c warehouse.Column) string { return c.Type }),
		render.NewTextColumn("Meaning", func(c warehouse.Column) string { return c.Comment }))
}
