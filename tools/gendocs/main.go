// Gendocs writes the generated pages of docs/: the references of tables, views and JSON keys, and the example report.
package main

import (
	"bytes"
	"context"
	"flag"
	"log"
	"os"
	"path/filepath"

	"github.com/tokenlake/tokenlake/pipeline/render"
)

func main() {
	outputDirectory := flag.String("out", "docs", "the directory to write into")
	flag.Parse()
	if err := writePages(context.Background(), *outputDirectory); err != nil {
		log.Fatal(err)
	}
}

func writePages(ctx context.Context, outputDirectory string) error {
	demo, err := newDemo(ctx)
	if err != nil {
		return err
	}
	defer os.RemoveAll(demo.directory) //nolint:errcheck // a temporary directory
	if _, err := demo.runReport(ctx, "week", "--week", "last", "--out", filepath.Join(outputDirectory, "example", "week.md")); err != nil {
		return err
	}
	for name, write := range map[string]func(context.Context, *demoLake, *render.Document) error{
		"tables.md": writeTablesPage, "views.md": writeViewsPage, "json.md": writeJSONPage,
	} {
		var d render.Document
		if err := write(ctx, demo, &d); err != nil {
			return err
		}
		var page bytes.Buffer
		if err := d.WriteMarkdown(&page); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(outputDirectory, name), page.Bytes(), 0o644); err != nil {
			return err
		}
	}
	return nil
}
