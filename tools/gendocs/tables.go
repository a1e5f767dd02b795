package main

import (
	"context"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/schema"
)

func writeTablesPage(_ context.Context, _ *demoLake, d *render.Document) error {
	d.Title("The lake's tables")
	d.Paragraph("This page is generated from `schema/`. Every table also has the partition keys `source` and `month`,",
		"which are in the path only; see [the lake](lake.md).")
	for _, table := range schema.Tables {
		d.Section(table.Name)
		d.Textf("It has one row per %s.", table.Grain)
		render.Table(d, table.Columns,
			render.NewTextColumn("Column", func(c *schema.Column) string { return c.Name }),
			render.NewTextColumn("Type", func(c *schema.Column) string { return c.Kind.SQLType() }),
			render.NewTextColumn("Meaning", func(c *schema.Column) string { return c.Doc }))
	}
	return nil
}
