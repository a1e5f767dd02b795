package test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tokenlake/tokenlake/internal/cli/ingestcmd"
	"github.com/tokenlake/tokenlake/internal/sample"
	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/schema"
)

func (l testLake) export(args ...string) testLake {
	to := newLake(l.t)
	l.requireSuccess(ingestcmd.Program, append([]string{"export", to.dir}, args...)...)
	return to
}

// visitCells visits the cells that are not null, as text.
func visitCells(l testLake, visit func(table *schema.Table, c *schema.Column, cell string)) {
	opened, err := lake.Open(l.dir)
	requireNoError(l.t, err)
	for _, table := range schema.Tables {
		files, err := opened.ListFiles(table)
		requireNoError(l.t, err)
		for _, file := range files {
			rows, err := opened.ReadRows(file)
			requireNoError(l.t, err)
			for _, row := range rows {
				for _, c := range table.Columns {
					switch {
					case c.IsNull(row):
					case c.Kind == schema.Key:
						visit(table, c, row.ID().String())
					case c.Kind == schema.Text:
						visit(table, c, *c.TextCell(row))
					case c.Kind == schema.OptInt:
						visit(table, c, schema.FormatInt(c.OptIntCell(row).Value))
					}
				}
			}
		}
	}
}

// isAlwaysPseudonymized reports whether a default export pseudonymizes every value of column.
func isAlwaysPseudonymized(column *schema.Column) bool {
	return slices.Contains([]schema.ExportPolicy{schema.ExportSecret, schema.ExportPath, schema.ExportBranch, schema.ExportHost}, column.Share)
}

// requireNothingLeaks searches an export of l for each value that must be pseudonymized, and each text cell for any path.
func requireNothingLeaks(l testLake) {
	isPrivate := func(c *schema.Column) bool { return isAlwaysPseudonymized(c) || c.Share == schema.ExportRekey }
	privateValues, paths := map[string]bool{}, map[string]bool{}
	visitCells(l, func(_ *schema.Table, c *schema.Column, cell string) {
		if isPrivate(c) {
			privateValues[cell] = true
		}
		if c.Share == schema.ExportPath && len(cell) > len("/") {
			paths[cell] = true
		}
	})
	checkedCells := map[string]bool{}
	visitCells(l.export("--user", "ann"), func(table *schema.Table, c *schema.Column, cell string) {
		if isPrivate(c) && privateValues[cell] {
			l.t.Fatalf("%s.%s reveals %q", table.Name, c.Name, cell)
		}
		if c.Kind != schema.Text || checkedCells[cell] {
			return
		}
		checkedCells[cell] = true
		for path := range paths {
			if strings.Contains(cell, path) {
				l.t.Fatalf("%s.%s contains the path %q", table.Name, c.Name, path)
			}
		}
	})
}

func TestExportPseudonymizesWithLakeSecret(t *testing.T) {
	l, _ := copyFixtureLake(t, schema.FormatVersion)
	requireNothingLeaks(l)

	// With an unkeyed hash, another lake with the same rows would have the same pseudonyms.
	otherLake, _ := copyFixtureLake(t, schema.FormatVersion)
	pseudonyms := map[string]bool{}
	visitCells(l.export(), func(_ *schema.Table, _ *schema.Column, cell string) { pseudonyms[cell] = true })
	visitCells(otherLake.export(), func(table *schema.Table, c *schema.Column, cell string) {
		if isAlwaysPseudonymized(c) && pseudonyms[cell] {
			t.Fatalf("%s.%s is %q in both lakes' exports", table.Name, c.Name, cell)
		}
	})
}

func TestCorpusExportsLeakNothing(t *testing.T) {
	l := newLake(t)
	forEachCorpusCase(t, "*/*", func(c corpusCase) {
		if home := filepath.Join(c.dir, "home"); isDirectory(home) {
			home = c.copyDirectory("home")
			l.run(ingestcmd.Program, append(c.listPathFlags(home), "--home", home)...) // some cases hold files that cannot be read
		}
	})
	requireNothingLeaks(l)
}

func TestFixtureExportsLeakNothing(t *testing.T) {
	l, home, sourceNames := newLake(t), t.TempDir(), []string{"amp", "droid", "kimi", "openclaw", "qwen"}
	for _, name := range sourceNames {
		sourcetest.WriteFixture(t, name, home)
	}
	l.ingest(home)
	requireNothingLeaks(l)
	exported := l.export()
	visitCells(exported, func(table *schema.Table, c *schema.Column, cell string) {
		if strings.Contains(cell, "secret") {
			t.Errorf("%s.%s reveals %q", table.Name, c.Name, cell)
		}
	})
	if actual := queryRows[any](exported, "select distinct source from spend"); len(actual) != len(sourceNames) {
		t.Errorf("the export has the spend of %v, expected %v", actual, sourceNames)
	}
}

func isDirectory(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Every view reads the lake through lake_TABLE, so what holds of those holds of all.
func TestOverlappingExportsCountOnce(t *testing.T) {
	home := generateSampleHome(t, sample.Options{Seed: 1, Calls: 300, Days: 14})
	ann, bo := newLake(t), newLake(t)
	ann.ingest(home)
	bo.ingest(home)
	team := ann.export("--user", "ann")
	var dumps []string
	for _, table := range schema.Tables {
		dumps = append(dumps, buildDumpQuery("lake_"+table.Name))
	}
	expected := queryRows[dumpedRow](team, strings.Join(dumps, " union all "))
	bo.requireSuccess(ingestcmd.Program, "export", team.dir, "--user", "bo", "--since", "2026-12-20", "--show", "paths")
	actual := queryRows[dumpedRow](team, strings.Join(dumps, " union all "))
	for _, table := range schema.Tables {
		if table.Columns[0].Share != schema.ExportSecret { // such keys differ between lakes
			requireSameRows(t, "lake_"+table.Name, expected, actual)
		}
	}

	// Pseudonyms change no figure.
	const figures = `select 'figures' as view, cast(to_json(f) as varchar) as row from (
		select scope as name, sum(cost_usd) as amount from spend group by all
		union all select status, count(*) from adoption_calls group by all
		union all select 'caveman sessions', count(*) from overhead_sessions) as f`
	requireSameRows(t, "figures", queryRows[dumpedRow](ann, figures), queryRows[dumpedRow](team, figures))
}

// A value that an adapter writes and the enum tag omits would be pseudonymized, and SQL would no longer match it.
func TestEnumTagsListTheValuesThatAdaptersWrite(t *testing.T) {
	l := newLake(t)
	l.ingest(generateSampleHome(t, sample.Options{Seed: 1, Calls: 300, Days: 14}))
	visitCells(l, func(table *schema.Table, c *schema.Column, cell string) {
		for value := range strings.SplitSeq(cell, ",") {
			if c.Share == schema.ExportEnum && !slices.Contains(c.EnumValues, value) {
				t.Fatalf("%s.%s has the value %q, expected one of %q", table.Name, c.Name, value, c.EnumValues)
			}
		}
	})
}

// testdata/export-v1 is the format 1 export of the 60 rtk runs of testdata/lake-v1, under the secret "fixture".
func TestFormat1ExportOpensAndIsSuperseded(t *testing.T) {
	team, merged := newLake(t), newLake(t)
	requireNoError(t, os.CopyFS(team.dir, os.DirFS(filepath.Join("..", "testdata", "export-v1"))))
	requireAllRuns := func(l testLake) {
		t.Helper()
		if actual := queryRows[struct{ Count int }](l, "select count(*) as count from rtk_runs")[0].Count; actual != 60 {
			t.Fatalf("%s has %d rtk runs, expected 60", l.dir, actual)
		}
	}
	requireAllRuns(team)
	merged.requireSuccess(ingestcmd.Program, "import", team.dir)

	original, _ := copyFixtureLake(t, 1)
	requireNoError(t, os.WriteFile(filepath.Join(original.dir, "_state", "export-secret"), []byte("fixture\n"), 0o600))
	original.requireSuccess(ingestcmd.Program, "export", filepath.Join(team.dir, "new"), "--user", "ann")
	opened, err := lake.Open(team.dir)
	requireNoError(t, err)
	if actual := opened.Team; len(actual.Exports) != 1 || actual.Exports[0].Lineage == "" || len(actual.Problems) > 0 {
		t.Fatalf("the team directory is %+v, expected only the new export and no problem", actual)
	}
	merged.requireSuccess(ingestcmd.Program, "import", team.dir)
	requireAllRuns(merged) // the derived keys are those of format 1
}
