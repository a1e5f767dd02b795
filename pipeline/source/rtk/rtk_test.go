package rtk

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/schema"
)

const createCommands = `create table commands (id integer primary key, timestamp text, original_cmd text,
	rtk_cmd text, input_tokens integer, output_tokens integer);`

func requireNoError(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func executeSQL(t rapid.TB, path, statements string) {
	t.Helper()
	db, err := sql.Open("sqlite", path+"?_pragma=synchronous(off)")
	requireNoError(t, err)
	_, err = db.Exec(statements)
	requireNoError(t, err)
	requireNoError(t, db.Close())
}

func formatInsert(second, input int) string {
	return fmt.Sprintf("insert into commands values (null, '2026-09-01T10:%02d:%02d+00:00', 'ls', 'rtk ls', %d, 1);", second/60, second%60, input)
}

// rowCounter collects the keys of the rows that a reader adds.
type rowCounter struct {
	rowCount int
	keys     map[schema.ID]bool
}

func (c *rowCounter) AddRow(_ *schema.Table, row schema.Row) { c.rowCount++; c.keys[row.ID()] = true }
func (*rowCounter) AddSkip(string, int64, string)            {}
func (*rowCounter) AddBytesRead(int64)                       {}

func (c *rowCounter) read(t rapid.TB, path string, checkpoint []byte) []byte {
	input := Adapter{}.ListInputs([]source.Tree{{Files: []source.File{{Path: path, Size: 1}}}})[0]
	checkpoint, err := input.Read(context.Background(), input.File, checkpoint, source.NewSink(c, 0))
	requireNoError(t, err)
	return checkpoint
}

// For any interleaving of runs, prunings and resets, the keys equal those
// of a single read of a database that kept every row.
func TestIncrementalReadsEqualSingleRead(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		livePath, completePath := filepath.Join(t.TempDir(), historyFileName), filepath.Join(t.TempDir(), historyFileName)
		allStatements, oldest := createCommands, 0
		executeSQL(r, livePath, createCommands)
		incremental := &rowCounter{keys: map[schema.ID]bool{}}
		var checkpoint []byte
		isAppendOnly := true
		for range rapid.IntRange(1, 5).Draw(r, "runs") {
			statements := rapid.SampledFrom([]string{"", "", "delete from commands;", "prune"}).Draw(r, "loss")
			if statements == "prune" {
				oldest++
				statements = fmt.Sprintf("delete from commands where timestamp < '2026-09-01T10:00:%02d';", oldest)
			} else if statements != "" {
				oldest += 3
			}
			isAppendOnly = isAppendOnly && statements == ""
			for _, n := range rapid.SliceOfN(rapid.IntRange(0, 5), 0, 6).Draw(r, "rows") {
				statements += formatInsert(oldest+n/2, n%2)
				allStatements += formatInsert(oldest+n/2, n%2)
			}
			executeSQL(r, livePath, statements)
			checkpoint = incremental.read(r, livePath, checkpoint)
		}
		executeSQL(r, completePath, allStatements)
		single := &rowCounter{keys: map[schema.ID]bool{}}
		single.read(r, completePath, nil)
		if diff := cmp.Diff(single.keys, incremental.keys); diff != "" || len(single.keys) != strings.Count(allStatements, "insert") {
			r.Fatalf("%d keys (-single read +incremental reads):\n%s", len(single.keys), diff)
		}
		if isAppendOnly && incremental.rowCount != single.rowCount {
			r.Fatalf("read %d rows, expected %d", incremental.rowCount, single.rowCount)
		}
	})
}

func TestReadingDoesNotModifyDirectory(t *testing.T) {
	livePath := filepath.Join(t.TempDir(), historyFileName)
	executeSQL(t, livePath, "pragma journal_mode = wal;"+createCommands+formatInsert(0, 9))
	writer, err := sql.Open("sqlite", livePath)
	requireNoError(t, err)
	defer writer.Close()
	_, err = writer.Exec(formatInsert(1, 9))
	requireNoError(t, err)

	for suffixes, expected := range map[string]int{"": 1, ",-shm": 1, ",-wal": 2, ",-wal,-shm": 2} {
		dir := filepath.Join(t.TempDir(), "50% #1?")
		requireNoError(t, os.Mkdir(dir, 0o700))
		for suffix := range strings.SplitSeq(suffixes, ",") {
			data, err := os.ReadFile(livePath + suffix)
			requireNoError(t, err)
			requireNoError(t, os.WriteFile(filepath.Join(dir, historyFileName+suffix), data, 0o600))
		}
		before := readDirectory(t, dir)
		actual := &rowCounter{keys: map[schema.ID]bool{}}
		actual.read(t, filepath.Join(dir, historyFileName), nil)
		if actual.rowCount != expected || !cmp.Equal(before, readDirectory(t, dir)) {
			t.Errorf("with %q: %d rows, expected %d; directory unchanged: %v", suffixes, actual.rowCount, expected, cmp.Equal(before, readDirectory(t, dir)))
		}
	}
}

func readDirectory(t *testing.T, dir string) map[string]string {
	entries, err := os.ReadDir(dir)
	requireNoError(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		requireNoError(t, err)
		files[entry.Name()] = string(data)
	}
	return files
}

func TestFindsEveryDatabaseInHomeDirectory(t *testing.T) {
	outside := filepath.Join(t.TempDir(), historyFileName)
	executeSQL(t, outside, createCommands+formatInsert(59, 9))
	paths := []string{
		".local/share/rtk/history.db", ".local/share/rtk/tracking.db", "AppData/Local/rtk/history.db",
		"snap/code/214/.local/share/rtk/history.db", "moved/stats.db", "moved/tracking.db",
	}
	files := map[string]string{
		".config/rtk/config.toml":                     "[tracking]\ndatabase_path = '~/moved/stats.db'",
		"Library/Application Support/rtk/config.toml": "[tracking]\ndatabase_path = '" + outside + "'",
	}
	for _, path := range paths {
		files[path] = ""
	}
	home := sourcetest.WriteHome(t, files)
	for i, path := range paths {
		executeSQL(t, filepath.Join(home, path), createCommands+formatInsert(i, 9))
	}
	if runs := sourcetest.ListRecords[schema.RTKRun](sourcetest.ReadHome(t, Adapter{}, home)); len(runs) != len(paths) {
		t.Errorf("found %d of %d: %+v", len(runs), len(paths), runs)
	}
}

func TestParseLabel(t *testing.T) {
	for label, expected := range map[string][3]string{
		"rtk git log -5":                       {"filtered", "git", "log"},
		"rtk:toml make all":                    {"filtered", "make"},
		"rtk git rebase (passthrough)":         {"passthrough", "git", "rebase"},
		"rtk:passthrough git gc":               {"passthrough", "git"},
		"rtk fallback: ./gradlew check app/a":  {"fallback", "gradlew", "check"},
		"rtk proxy ls":                         {"proxy", "ls"},
		"rtk proxychains":                      {"filtered", "proxychains"},
		"rtk posthook grep matches":            {"posthook", "grep"},
		"rtk posthook mcp__browser__fetch web": {"posthook", "mcp__browser__fetch"},
	} {
		if handling, program, subcommand := parseLabel(label); [3]string{handling, program, subcommand} != expected {
			t.Errorf("parseLabel(%q) = %q, %q, %q; expected %q", label, handling, program, subcommand, expected)
		}
	}
}
