package main

import (
	"context"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/config"
	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/sqlmodel"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

func writeViewsPage(ctx context.Context, demo *demoLake, d *render.Document) error {
	views, err := describeViews(ctx, demo)
	if err != nil {
		return err
	}
	d.Title("Views")
	d.Paragraph("This page is generated from the headers of the files in `sql/v1/`. It lists the public views, which keep their meaning",
		"from release to release. Start with [`spend`](#spend); [SQL](sql.md) explains how to query them.")
	d.Paragraph("Each [table of the lake](tables.md) is also a public view of the same name, under the report's filters, and `lake_TABLE` is the",
		"table as it is stored. Views named `int_*` are internal, and may change in any release.")
	isDescribedElsewhere := map[warehouse.Column]bool{}
	for _, view := range views {
		if view.Table != nil || view.Name == "spend" {
			for _, column := range view.Columns {
				isDescribedElsewhere[column] = true
			}
		}
	}
	slices.SortFunc(views, func(a, b *warehouse.View) int { return strings.Compare(a.Name, b.Name) })
	for _, view := range views {
		if layer := view.Model.Layer; layer == sqlmodel.LayerMarts || layer == sqlmodel.LayerData && len(view.Model.Columns) > 0 {
			writeView(d, view, isDescribedElsewhere)
		}
	}
	return nil
}

func writeView(d *render.Document, view *warehouse.View, isDescribedElsewhere map[warehouse.Column]bool) {
	d.Section(view.Name)
	d.Textf("%s It has %s.", view.Model.Description, view.Model.Grain)
	var described []warehouse.Column
	var otherNames []string
	for _, column := range view.Columns {
		if isDescribedElsewhere[column] && view.Name != "spend" {
			otherNames = append(otherNames, column.Name)
		} else {
			described = append(described, column)
		}
	}
	render.Table(d, described,
		render.NewTextColumn("Column", func(c warehouse.Column) string { return c.Name }),
		render.NewTextColumn("Type", func(c warehouse.Column) string { return c.Type }),
		render.NewTextColumn("Meaning", func(c warehouse.Column) string { return c.Comment }))
	if len(otherNames) > 0 {
		d.Textf("These columns mean the same as in `spend` or in the lake's tables: %s.", strings.Join(otherNames, ", "))
	}
}

func describeViews(ctx context.Context, demo *demoLake) ([]*warehouse.View, error) {
	cfg, err := config.Load(demo.join("config.toml"))
	if err != nil {
		return nil, err
	}
	l, err := lake.Open(demo.join("lake"))
	if err != nil {
		return nil, err
	}
	db, err := warehouse.Open(ctx, l, *cfg, demoNow)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	return db.NewSession(warehouse.Filter{}).Describe(ctx, db.Catalog.ListViews()...)
}
