package test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tokenlake/tokenlake/internal/cli/reportcmd"
	"github.com/tokenlake/tokenlake/internal/sample"
	"github.com/tokenlake/tokenlake/pipeline/config"
	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/pipeline/sqlmodel"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

// sampleEnd is the last day of the homes that these tests generate, and sampleNow the day after.
var sampleEnd = time.Date(2026, 12, 27, 0, 0, 0, 0, time.UTC)

const sampleNow = "2026-12-28T09:00:00Z"

func generateSampleHome(t *testing.T, options sample.Options) string {
	t.Helper()
	home := filepath.Join(t.TempDir(), "home")
	options.Shape, options.End = "demo", sampleEnd
	_, err := sample.Generate(home, options)
	requireNoError(t, err)
	return home
}

// extractScenarioHome returns the initial home directory of a script in scripts/, which has edge cases that samples lack.
func extractScenarioHome(t *testing.T, script string) string {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("scripts", script+".txtar"))
	requireNoError(t, err)
	dir := t.TempDir()
	requireNoError(t, txtar.Write(archive, dir))
	return filepath.Join(dir, "home")
}

// describeViews returns every view with its columns.
func describeViews(t *testing.T) []*warehouse.View {
	t.Helper()
	cfg, err := config.Load("")
	requireNoError(t, err)
	db, err := warehouse.Open(t.Context(), &lake.Lake{Dir: t.TempDir()}, *cfg, sampleEnd)
	requireNoError(t, err)
	views, err := db.NewSession(warehouse.Filter{}).Describe(t.Context(), db.Catalog.ListViews()...)
	requireNoError(t, err)
	requireNoError(t, db.Close())
	return views
}

func TestHeadersMatchColumns(t *testing.T) {
	for _, view := range describeViews(t) {
		t.Run(view.Name, func(t *testing.T) {
			isPublic := slices.Contains([]sqlmodel.Layer{sqlmodel.LayerMarts, sqlmodel.LayerStaging, sqlmodel.LayerLake}, view.Model.Layer)
			var names, undescribed []string
			for _, column := range view.Columns {
				if names = append(names, column.Name); isPublic && column.Comment == "" {
					undescribed = append(undescribed, column.Name)
				}
			}
			if len(undescribed) > 0 {
				t.Errorf("the header does not describe the columns %v", undescribed)
			}
			for _, name := range slices.AppendSeq(slices.Clone(view.Model.Key), maps.Keys(view.Model.Columns)) {
				if !slices.Contains(names, name) {
					t.Errorf("the header names the column %s, which the view does not have", name)
				}
			}
		})
	}
}

// buildDumpQuery returns a query that selects each row of view as JSON text.
func buildDumpQuery(view string) string {
	return fmt.Sprintf("select '%[1]s' as view, cast(to_json(dumped) as varchar) as row from %[1]s as dumped", view)
}

type dumpedRow struct{ View, Row string }

// requireSameRows compares rows in any order, with a tolerance for floating-point rounding errors.
func requireSameRows(t *testing.T, view string, expected, actual []dumpedRow) {
	t.Helper()
	expected, actual = filterRowsByView(view, expected), filterRowsByView(view, actual)
	if len(expected) != len(actual) {
		t.Errorf("%s has %d rows, expected %d", view, len(actual), len(expected))
		return
	}
	expectedRows, actualRows := decodeSorted(t, expected), decodeSorted(t, actual)
	for i := range expectedRows {
		if reflect.DeepEqual(expectedRows[i].cells, actualRows[i].cells) {
			continue
		}
		if diff := cmp.Diff(expectedRows[i].cells, actualRows[i].cells, cmpopts.EquateApprox(1e-12, 1e-9)); diff != "" {
			t.Errorf("%s differs (-expected +actual):\n%s", view, diff)
			return
		}
	}
}

func filterRowsByView(view string, rows []dumpedRow) []dumpedRow {
	return slices.DeleteFunc(slices.Clone(rows), func(row dumpedRow) bool { return row.View != view })
}

type decodedRow struct {
	key   string
	cells map[string]any // the columns differ by view
}

func decodeSorted(t *testing.T, rows []dumpedRow) []decodedRow {
	t.Helper()
	decoded := make([]decodedRow, len(rows))
	for i, row := range rows {
		requireNoError(t, json.Unmarshal([]byte(row.Row), &decoded[i].cells))
		rounded := map[string]any{}
		for name, cell := range decoded[i].cells {
			switch value := cell.(type) {
			case float64:
				cell = int64(value*1e3 + 0.4321) // the offset keeps round amounts away from the truncation boundary
			case string:
				cell = normalizeTimestamp(value)
				decoded[i].cells[name] = cell
			}
			rounded[name] = cell
		}
		decoded[i].key = fmt.Sprint(rounded)
	}
	slices.SortFunc(decoded, func(a, b decodedRow) int { return strings.Compare(a.key, b.key) })
	return decoded
}

// normalizeTimestamp formats a timestamp as RFC 3339 in UTC, and returns other text unchanged.
func normalizeTimestamp(text string) string {
	for _, layout := range []string{"2006-01-02 15:04:05Z07", "2006-01-02 15:04:05Z07:00"} {
		if instant, err := time.Parse(layout, text); err == nil {
			return instant.UTC().Format(time.RFC3339Nano)
		}
	}
	return text
}

// The script is printed while most tables are still empty, and must see what later ingests add.
func TestScriptInStockDuckDB(t *testing.T) {
	duckdb, err := exec.LookPath("duckdb")
	if err != nil {
		t.Skip("needs the DuckDB CLI on PATH")
	}
	t.Setenv("TOKENLAKE_NOW", sampleNow)
	home := generateSampleHome(t, sample.Options{Seed: 1, Calls: 800, Days: 21})
	l := testLake{t, filepath.Join(t.TempDir(), "it's a [lake]")}
	prices := filepath.Join(t.TempDir(), "prices.csv")
	requireNoError(t, os.WriteFile(prices, []byte("provider,model,input,output\nanthropic,claude-haiku-4-5,7,11\n"), 0o600))
	flags := []string{"--tz", "Asia/Kathmandu", "--since", "2026-12-10", "--source", "claude,codex,caveman", "--prices", prices}

	l.ingest(home, "--source", "claude,codex,rtk")
	l.ingest(extractScenarioHome(t, "unlogged"))
	script := l.requireSuccess(reportcmd.Program, append([]string{"sql", "--init"}, flags...)...)
	l.ingest(extractScenarioHome(t, "overhead"), "--source", "caveman")

	// The script embeds the ingest log and the projects, so later ingests do not change those views.
	// The public views read all the internal ones.
	var views, queries []string
	for _, view := range describeViews(t) {
		isInternal := view.Model.Layer == sqlmodel.LayerIntermediate || view.Model.Layer == sqlmodel.LayerChecks
		if !isInternal && !slices.Contains([]string{"project_directories", "ingest_runs", "coverage_ingests", "coverage_sources"}, view.Name) {
			views, queries = append(views, view.Name), append(queries, buildDumpQuery(view.Name))
		}
	}
	const comment = "select 'comments' as view, comment as row from duckdb_columns() where table_name = 'spend' and column_name = 'day'"
	for _, q := range append(slices.Clone(queries), comment) {
		script += "select to_json(line) from (" + q + ") as line;\n"
	}
	cli := exec.CommandContext(t.Context(), duckdb, "-bail", "-list", "-noheader")
	cli.Stdin = strings.NewReader(script)
	var failure strings.Builder
	cli.Stderr = &failure
	output, err := cli.Output()
	if err != nil {
		t.Fatalf("%v: %s", err, &failure)
	}
	actual := decodeLines(t, output)
	expected := queryRows[dumpedRow](l, strings.Join(queries, " union all "), flags...)
	for _, view := range views {
		requireSameRows(t, view, expected, actual)
	}
	for _, view := range []string{"spend", "unlogged_spend", "gain", "adoption", "lake_caveman_modes", "comments"} {
		if rows := filterRowsByView(view, actual); len(rows) == 0 || rows[0].Row == "" {
			t.Errorf("%s has no rows", view)
		}
	}
}

func decodeLines(t *testing.T, output []byte) []dumpedRow {
	t.Helper()
	var rows []dumpedRow
	for lines := json.NewDecoder(bytes.NewReader(output)); lines.More(); {
		var row dumpedRow
		requireNoError(t, lines.Decode(&row))
		rows = append(rows, row)
	}
	return rows
}
