// Package durability tests the guarantees of docs/lake.md under injected faults and random histories.
package durability

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tokenlake/tokenlake/internal/atomicfile"
	"github.com/tokenlake/tokenlake/pipeline/ingest"
	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/claude"
	"github.com/tokenlake/tokenlake/schema"
)

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func requireValue[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// chooseByTestMode returns short under -short, and otherwise normal.
func chooseByTestMode(normal, short int) int {
	if testing.Short() {
		return short
	}
	return normal
}

// unsyncedFS skips the syncs, which matter only in a power failure.
type unsyncedFS struct{ atomicfile.OS }

type unsyncedFile struct{ atomicfile.File }

func (unsyncedFS) Mkdir(path string) error { return atomicfile.Private.Mkdir(path) }
func (unsyncedFile) Sync() error           { return nil }
func (unsyncedFS) SyncDir(string) error    { return nil }

func (d unsyncedFS) Create(path string) (atomicfile.File, error) {
	f, err := atomicfile.Private.Create(path)
	return unsyncedFile{f}, err
}

// A task is an operation on a lake that is open for writing.
type task func(context.Context, *lake.Writer) error

func (action task) runOn(ctx context.Context, dir string, fileSystem atomicfile.FileSystem) error {
	w, err := lake.OpenWriter(ctx, dir, lake.WriterOptions{FS: fileSystem})
	if err != nil {
		return err
	}
	return errors.Join(action(ctx, w), w.Close())
}

func (action task) run(t testing.TB, dir string) {
	t.Helper()
	requireNoError(t, action.runOn(t.Context(), dir, unsyncedFS{}))
}

func newIngestOptions(adapter source.Adapter, homes ...string) ingest.Options {
	options := ingest.Options{Host: "test", Now: time.Now}
	options.Adapters = []source.Adapter{adapter}
	for _, home := range homes {
		options.Homes = append(options.Homes, source.Env{Home: home, Isolated: true})
	}
	if adapter.ListRoots(options.Homes[0]) == nil { // a source without a default directory
		options.Paths = map[string][]string{adapter.Describe().Name: homes}
	}
	return options
}

func newIngestTask(options ingest.Options) task {
	return func(ctx context.Context, w *lake.Writer) error {
		_, err := ingest.Run(ctx, w, options)
		return err
	}
}

func newClaudeIngestTask(home string) task {
	return newIngestTask(newIngestOptions(claude.Adapter{}, home))
}

func newImportTask(sourceDir string) task {
	return func(_ context.Context, w *lake.Writer) error {
		_, err := w.Import(requireValue(lake.Open(sourceDir)))
		return err
	}
}

// openAndClose only recovers and reconciles the lake.
var openAndClose = task(func(context.Context, *lake.Writer) error { return nil })

func repairLake(ctx context.Context, dir string, fileSystem atomicfile.FileSystem) error {
	_, err := lake.Repair(ctx, dir, lake.WriterOptions{FS: fileSystem})
	return err
}

// checkAsReport returns an error if a report on all tables would exit with a nonzero status.
func checkAsReport(dir string) error {
	l := &lake.Lake{Dir: dir}
	manifest := requireValue(l.ReadManifest())
	if missing := requireValue(manifest.ListMissingFiles()); len(missing) > 0 {
		return fmt.Errorf("missing files: %q", missing)
	}
	return manifest.CheckFiles(requireValue(l.ListAllFiles()))
}

// rows is a lake's contents, by table and key.
type rows map[string]schema.Record

// readAllRows requires that every file opens and that no key is repeated.
func readAllRows(t testing.TB, dir string) rows {
	t.Helper()
	all, l := rows{}, &lake.Lake{Dir: dir}
	for _, table := range schema.Tables {
		for _, file := range requireValue(l.ListFiles(table)) {
			read, err := l.ReadRows(file)
			requireNoError(t, err)
			for _, row := range read {
				key := table.Name + " " + row.ID().String()
				if all[key] != nil {
					t.Fatalf("%s is in the lake twice", key)
				}
				all[key] = table.Record(row)
			}
		}
	}
	return all
}

func requireEqualRows(t testing.TB, description string, expected, actual rows) {
	t.Helper()
	for key, record := range expected {
		if !reflect.DeepEqual(record, actual[key]) {
			t.Fatalf("%s, %s differs (-expected +actual):\n%s", description, key, cmp.Diff(record, actual[key]))
		}
	}
	for key, record := range actual {
		if expected[key] == nil {
			t.Fatalf("%s, there is the extra row %s: %+v", description, key, record)
		}
	}
}

// requireKeysKept requires that after has every key of before.
func requireKeysKept(t testing.TB, description string, before, after rows) {
	t.Helper()
	for key := range before {
		if after[key] == nil {
			t.Fatalf("%s, %s is missing", description, key)
		}
	}
}

func findProblems(t testing.TB, dir string) []lake.Problem {
	return requireValue(requireValue(lake.Open(dir)).Verify(t.Context())).Problems
}

// formatCall returns a line of a Claude Code log.
func formatCall(id, month, output int) string {
	return fmt.Sprintf(`{"type":"assistant","sessionId":"s","timestamp":"2026-%02d-10T10:00:00Z",`+
		`"message":{"id":"msg_01%020d","model":"m","usage":{"input_tokens":100,"output_tokens":%d}}}`+"\n", month, id, output)
}

func getLogPath(home, name string) string {
	return filepath.Join(home, ".claude", "projects", "p", name+".jsonl")
}

func writeFile(t testing.TB, path string, data []byte) {
	t.Helper()
	requireNoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	requireNoError(t, os.WriteFile(path, data, 0o600))
}

func writeLog(t testing.TB, home, name string, lines ...string) {
	t.Helper()
	writeFile(t, getLogPath(home, name), []byte(strings.Join(lines, "")))
}

// listCallFiles returns the paths of the files of usage_events.
func listCallFiles(dir string) []string {
	return requireValue(filepath.Glob(filepath.Join(dir, "usage_events", "*", "*", "*.parquet")))
}

// copyTree copies a directory, which may be absent, with its times.
func copyTree(t testing.TB, from, to string) {
	t.Helper()
	entries, err := os.ReadDir(from)
	if errors.Is(err, os.ErrNotExist) {
		return
	}
	requireNoError(t, errors.Join(err, os.MkdirAll(to, 0o700)))
	for _, entry := range entries {
		from, to := filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())
		if entry.IsDir() {
			copyTree(t, from, to)
		} else {
			requireNoError(t, os.WriteFile(to, requireValue(os.ReadFile(from)), 0o600))
		}
		requireNoError(t, os.Chtimes(to, time.Time{}, requireValue(entry.Info()).ModTime()))
	}
}
