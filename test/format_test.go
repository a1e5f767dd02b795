package test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tokenlake/tokenlake/internal/cli"
	"github.com/tokenlake/tokenlake/internal/cli/ingestcmd"
	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/pipeline/sqlmodel"
	"github.com/tokenlake/tokenlake/schema"
)

// copyFixtureLake returns a copy of the lake in testdata/ for the format version, and its expected row and token counts.
func copyFixtureLake(t *testing.T, version int) (l testLake, expectedCounts map[string]int64) {
	l, path := newLake(t), filepath.Join("..", "testdata", fmt.Sprint("lake-v", version))
	requireNoError(t, os.CopyFS(l.dir, os.DirFS(path)))
	data, err := os.ReadFile(path + ".json")
	requireNoError(t, err)
	requireNoError(t, json.Unmarshal(data, &expectedCounts))
	return l, expectedCounts
}

// requireCounts compares each table's row count and the total token count with expected. stage labels a failure.
func requireCounts(l testLake, stage string, expected map[string]int64) {
	l.t.Helper()
	parts := []string{"select 'tokens' as name, cast(sum(billing_tokens) as bigint) as n from priced_calls"}
	for _, table := range schema.Tables {
		// The hash makes DuckDB read every column.
		parts = append(parts, fmt.Sprintf("select '%[1]s', count(hash(t)) filter (hash(t) > 0) from lake_%[1]s as t having count(*) > 0", table.Name))
	}
	actual := map[string]int64{}
	for _, row := range queryRows[struct {
		Name string
		N    int64
	}](l, strings.Join(parts, " union all ")) {
		actual[row.Name] = row.N
	}
	if diff := cmp.Diff(expected, actual); diff != "" {
		l.t.Errorf("%s (-expected +actual):\n%s", stage, diff)
	}
}

func TestEveryFormatVersionOpens(t *testing.T) {
	for version := 1; version <= schema.FormatVersion; version++ {
		l, expectedCounts := copyFixtureLake(t, version)
		requireCounts(l, "before any write", expectedCounts)
		l.requireSuccess(ingestcmd.Program, "verify")

		other := newLake(t)
		other.requireSuccess(ingestcmd.Program, "import", l.dir)
		l.requireSuccess(ingestcmd.Program, "import", other.dir)
		l.ingest(t.TempDir())
		l.requireSuccess(ingestcmd.Program, "verify")
		requireCounts(l, "after import and ingest", expectedCounts)
	}
}

// dropColumn rewrites the usage_events files whose partition matches pattern, without column.
func dropColumn(l testLake, pattern, column string) {
	db, err := sql.Open("duckdb", "")
	requireNoError(l.t, err)
	defer db.Close()
	files, err := filepath.Glob(filepath.Join(l.dir, "usage_events", pattern, "*", "*.parquet"))
	requireNoError(l.t, err)
	for _, file := range files {
		_, err := db.ExecContext(l.t.Context(), fmt.Sprintf("copy (select * exclude (%s) from read_parquet(%s, hive_partitioning = false)) to %s (format parquet)",
			column, sqlmodel.QuoteText(file), sqlmodel.QuoteText(file+".new")))
		requireNoError(l.t, err)
		requireNoError(l.t, os.Rename(file+".new", file))
	}
}

func TestIngestAddsColumnMissingFromOlderFiles(t *testing.T) {
	for _, pattern := range []string{"*", "source=codex"} {
		l, expectedCounts := copyFixtureLake(t, schema.FormatVersion)
		dropColumn(l, pattern, "inference_region")
		opened, err := lake.Open(l.dir)
		requireNoError(t, err)
		opened.Columns["usage_events"]--
		metadata, err := json.Marshal(opened.Metadata)
		requireNoError(t, err)
		requireNoError(t, os.WriteFile(filepath.Join(l.dir, "_state", "lake.json"), metadata, 0o600))
		requireNoError(t, os.Remove(filepath.Join(l.dir, "_state", "manifest.json"))) // it lists the files with the column
		requireCounts(l, "before an ingest", expectedCounts)

		l.ingest(t.TempDir())
		if opened, err = lake.Open(l.dir); err != nil || !opened.HasAllColumns(schema.UsageEvents) {
			t.Errorf("an ingest did not add the column: %v", err)
		}
		requireCounts(l, "after an ingest", expectedCounts)
	}
}

func TestRepairRestoresDroppedColumn(t *testing.T) {
	l, expectedCounts := copyFixtureLake(t, schema.FormatVersion)
	l.ingest(t.TempDir())
	dropColumn(l, "source=codex", "speed")
	if code, stdout, _ := l.run(ingestcmd.Program, "verify"); code != cli.ExitWarnings || !strings.Contains(stdout, "lacks speed") {
		t.Fatalf("verify exited with %d: %s", code, stdout)
	}
	l.requireSuccess(ingestcmd.Program, "verify", "--repair")
	requireCounts(l, "after the repair", expectedCounts)
}
