package durability

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/pipeline/source/registry"
	"github.com/tokenlake/tokenlake/schema"
)

var writeFixture = flag.Bool("write-fixture", false, "write the lake of the current format version into testdata/")

// TestWriteFixture writes the lake that TestLakesOfEveryFormatOpen reads, and its figures.
func TestWriteFixture(t *testing.T) {
	if !*writeFixture {
		t.Skip("run make fixture")
	}
	target := filepath.Join("..", "..", "testdata", fmt.Sprint("lake-v", schema.FormatVersion))
	requireNoError(t, os.RemoveAll(target))
	writeFile(t, filepath.Join(target, "_state", "lake.json"), []byte(`{"id":"fixture"}`))
	figures := map[string]int64{}
	add := func(source string, table *schema.Table, rows []schema.Row) {
		batch := schema.NewBatch(table)
		for _, row := range rows {
			batch.Add(row)
		}
		task(func(_ context.Context, w *lake.Writer) error {
			_, err := w.Merge(lake.Batch{Source: source, Batch: batch})
			return err
		}).run(t, target)
	}
	for _, adapter := range registry.Adapters {
		home, dir := t.TempDir(), t.TempDir()
		logsBySource[adapter.Describe().Name][0](t, home)
		newIngestTask(newIngestOptions(adapter, home)).run(t, dir)
		l := requireValue(lake.Open(dir))
		for _, table := range schema.Tables {
			for _, file := range requireValue(l.ListFiles(table)) {
				add(file.Source, table, replaceHomePath(table, requireValue(l.ReadRows(file)), home))
			}
		}
	}
	for _, table := range schema.Tables {
		if len(requireValue(requireValue(lake.Open(target)).ListFiles(table))) == 0 { // so that every table's columns are in the fixture
			row := table.NewRows(1)
			*table.Columns[0].KeyCell(row[0]) = schema.NewID("fixture")
			add("swob", table, row)
		}
	}
	for _, record := range readAllRows(t, target) {
		figures[record.Table().Name]++
		if call, ok := record.(*schema.UsageEvent); ok {
			figures["tokens"] += call.PromptTokens() + call.OutputTokens
		}
	}
	requireNoError(t, os.WriteFile(target+".json", append(requireValue(json.MarshalIndent(figures, "", "  ")), '\n'), 0o644))
	for _, cache := range []string{"_tmp", "_state/index", "_state/cursors", "_state/lock", "_state/read.lock"} {
		requireNoError(t, os.RemoveAll(filepath.Join(target, cache)))
	}
}

// replaceHomePath replaces the temporary home directory in rows with a fixed path.
func replaceHomePath(table *schema.Table, rows []schema.Row, home string) []schema.Row {
	for _, c := range table.Columns {
		for _, row := range rows {
			if c.Kind == schema.Text {
				text := c.TextCell(row)
				*text = strings.ReplaceAll(*text, home, "/home/dev")
			}
		}
	}
	return rows
}
