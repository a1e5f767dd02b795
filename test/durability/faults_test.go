package durability

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tokenlake/tokenlake/internal/atomicfile"
	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/pipeline/lake/export"
	"github.com/tokenlake/tokenlake/pipeline/source/claude"
	"github.com/tokenlake/tokenlake/schema"
)

// A scenario prepares a lake, and returns the task into which faults are injected.
type scenario func(t *testing.T, home, dir string) task

var scenarios = map[string]scenario{
	"first run": func(t *testing.T, home, _ string) task {
		writeLog(t, home, "a", formatCall(1, 11, 5))
		return newClaudeIngestTask(home)
	},
	"nightly run": func(t *testing.T, home, dir string) task {
		writeLog(t, home, "expired", formatCall(1, 10, 5), formatCall(2, 11, 5))
		writeLog(t, home, "a", formatCall(3, 11, 5))
		newClaudeIngestTask(home).run(t, dir)
		requireNoError(t, os.Remove(getLogPath(home, "expired")))
		writeLog(t, home, "a", formatCall(3, 11, 5), formatCall(3, 11, 90), formatCall(4, 11, 5))
		writeLog(t, home, "b", formatCall(5, 12, 5))
		options := newIngestOptions(claude.Adapter{}, home)
		options.BatchRows = 1
		return newIngestTask(options)
	},
	// The first log to be read again creates a file with the name of the lost one.
	"run after a loss": func(t *testing.T, home, dir string) task {
		writeLog(t, home, "a", formatCall(1, 11, 5))
		writeLog(t, home, "b", formatCall(2, 11, 5))
		newClaudeIngestTask(home).run(t, dir)
		requireNoError(t, os.Remove(listCallFiles(dir)[0]))
		options := newIngestOptions(claude.Adapter{}, home)
		options.BatchRows = 1
		return newIngestTask(options)
	},
	"import": func(t *testing.T, home, dir string) task {
		other := t.TempDir()
		writeLog(t, home, "a", formatCall(1, 11, 5))
		newClaudeIngestTask(home).run(t, dir)
		writeLog(t, home, "a", formatCall(1, 11, 90), formatCall(2, 12, 5))
		newClaudeIngestTask(home).run(t, other)
		return newImportTask(other)
	},
	"run after an older file and an unlisted file": func(t *testing.T, home, dir string) task {
		writeLog(t, home, "a", formatCall(1, 11, 5))
		newClaudeIngestTask(home).run(t, dir)
		older := requireValue(os.ReadFile(listCallFiles(dir)[0]))
		writeLog(t, home, "b", formatCall(2, 11, 5))
		newClaudeIngestTask(home).run(t, dir)
		writeFile(t, listCallFiles(dir)[0], older)
		other := t.TempDir()
		writeLog(t, other, "c", formatCall(3, 12, 5))
		newClaudeIngestTask(other).run(t, getLakeDir(other))
		copyTree(t, filepath.Join(getLakeDir(other), "usage_events"), filepath.Join(dir, "usage_events"))
		return newClaudeIngestTask(home)
	},
	"migration": func(t *testing.T, home, dir string) task {
		writeLog(t, home, "expired", formatCall(1, 11, 5))
		newClaudeIngestTask(home).run(t, dir)
		requireNoError(t, os.Remove(getLogPath(home, "expired")))
		requireNoError(t, os.RemoveAll(filepath.Join(dir, "_state")))
		writeFile(t, filepath.Join(dir, "_state", "lake.json"), []byte(`{"id":"old","format_version":1}`))
		writeLog(t, home, "a", formatCall(2, 12, 5))
		return newClaudeIngestTask(home)
	},
	// Each of the two files loses a row and gains the replacement of the other's row.
	"retraction": func(t *testing.T, home, dir string) task {
		writeFile(t, filepath.Join(home, "a.jsonl"), []byte("early\nlate\n"))
		newIngestTask(newIngestOptions(wordsAdapter{2}, home)).run(t, dir)
		return newIngestTask(newIngestOptions(wordsAdapter{3}, home))
	},
	// The November file loses its only row.
	"import of a retraction": func(t *testing.T, home, dir string) task {
		other := t.TempDir()
		writeFile(t, filepath.Join(home, "a.jsonl"), []byte("late\n"))
		newIngestTask(newIngestOptions(wordsAdapter{2}, home)).run(t, dir)
		newIngestTask(newIngestOptions(wordsAdapter{3}, home)).run(t, other)
		return newImportTask(other)
	},
}

// TestFaults fails each operation of a task in turn, with an error and with a kill. It
// simulates power failures at that operation, and after the run that follows.
func TestFaults(t *testing.T) {
	for name, prepare := range scenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			start := t.TempDir()
			f := &faultTest{T: t, action: prepare(t, t.TempDir(), getLakeDir(start)), startDir: start}
			f.initial = readAllRows(t, getLakeDir(start))
			complete, err := f.runWithFault(0, false)
			requireNoError(t, err)
			if f.expected = readAllRows(t, getLakeDir(complete.root)); len(f.expected) <= len(f.initial) {
				t.Fatal("the task adds no row")
			}
			for _, failure := range powerFailures {
				requireEqualRows(t, "after a complete run and a power failure that "+failure.name, f.expected, readAllRows(t, getLakeDir(complete.copyAfter(t, failure))))
			}
			stride := chooseByTestMode(1, 29)
			for step := 1 + len(name)%stride; step <= complete.stepCount; step += stride {
				f.checkError(step)
				f.checkKill(step)
			}
		})
	}
}

func getLakeDir(root string) string { return filepath.Join(root, "lake") }

type faultTest struct {
	*testing.T
	action            task
	startDir          string
	initial, expected rows
}

func (f *faultTest) runWithFault(failingStep int, isKill bool) (*faultyFS, error) {
	root := f.TempDir()
	copyTree(f, f.startDir, root)
	fileSystem := newFaultyFS(root, failingStep, isKill)
	return fileSystem, f.action.runOn(f.Context(), getLakeDir(root), fileSystem)
}

func (f *faultTest) checkError(step int) {
	fileSystem, err := f.runWithFault(step, false)
	description := fmt.Sprintf("after an error at step %d, %s", step, fileSystem.failed)
	if fileSystem.failed != "" && !errors.Is(err, errInjected) {
		f.Fatalf("%s, the run returned %v", description, err)
	}
	f.requireRecovery(description, fileSystem.root, unsyncedFS{})
}

func (f *faultTest) checkKill(step int) {
	fileSystem, _ := f.runWithFault(step, true)
	description := fmt.Sprintf("after a kill at step %d, %s", step, fileSystem.failed)
	// A power failure during a write or a close leaves the same state as one at the adjacent sync.
	if !strings.HasPrefix(fileSystem.failed, "write") && !strings.HasPrefix(fileSystem.failed, "close") {
		for _, failure := range powerFailures {
			f.requireRecovery(description+" and a power failure that "+failure.name, fileSystem.copyAfter(f.T, failure), unsyncedFS{})
		}
	}
	fileSystem.failingStep, fileSystem.isKill = 0, false
	f.requireRecovery(description, fileSystem.root, fileSystem)
	requireEqualRows(f, description+", another run and a power failure", f.expected, readAllRows(f, getLakeDir(fileSystem.copyAfter(f.T, powerFailures[1]))))
}

func (f *faultTest) requireRecovery(description, root string, fileSystem atomicfile.FileSystem) {
	f.Helper()
	dir := getLakeDir(root)
	actual := readAllRows(f, dir)
	for key, record := range f.initial {
		if f.expected[key] != nil {
			requireKeysKept(f, description, rows{key: record}, actual)
		} else if countRowsWithWord(actual, record) > 1 {
			f.Fatalf("%s, the lake has both the retracted row %s and its replacement", description, key)
		} else if countRowsWithWord(actual, record) == 0 {
			if checkAsReport(dir) == nil {
				f.Fatalf("%s, a report would not notice that %s is missing", description, key)
			}
			// The replacement must not depend on the log or the other lake, which may be deleted by now.
			requireNoError(f, openAndClose.runOn(f.Context(), dir, fileSystem))
			actual = readAllRows(f, dir)
			requireEqualRows(f, description+" and a replay of the journal", f.expected, actual)
		}
	}
	if err := errors.Join(f.action.runOn(f.Context(), dir, fileSystem), checkAsReport(dir)); err != nil {
		f.Fatalf("%s, the next run or report fails: %v", description, err)
	}
	requireEqualRows(f, description+" and another run", f.expected, readAllRows(f, dir))
	if staged := requireValue(os.ReadDir(filepath.Join(dir, lake.StagingDir))); len(staged) > 0 {
		f.Fatalf("%s and another run, %s is still staged", description, staged[0].Name())
	}
}

// countRowsWithWord counts the calls that wordsAdapter read from the same line as call.
func countRowsWithWord(all rows, call schema.Record) (count int) {
	for _, record := range all {
		if other, ok := record.(*schema.UsageEvent); ok && other.SessionID == call.(*schema.UsageEvent).SessionID {
			count++
		}
	}
	return count
}

// TestKilledRepair repairs a lake with a damaged file and a copied one.
func TestKilledRepair(t *testing.T) {
	t.Parallel()
	home, start := t.TempDir(), t.TempDir()
	writeLog(t, home, "a", formatCall(1, 11, 5))
	writeLog(t, home, "expired", formatCall(2, 12, 5))
	newClaudeIngestTask(home).run(t, start)
	requireNoError(t, os.Remove(getLogPath(home, "expired")))
	expected, files := readAllRows(t, start), listCallFiles(start)
	writeFile(t, files[0], []byte("invalid"))
	writeFile(t, files[1]+"-copy.parquet", requireValue(os.ReadFile(files[1])))

	for step := 1; ; step += chooseByTestMode(1, 7) {
		dir := t.TempDir()
		copyTree(t, start, dir)
		fileSystem := newFaultyFS(dir, step, true)
		if repairLake(t.Context(), dir, fileSystem) == nil {
			return
		}
		requireNoError(t, repairLake(t.Context(), dir, unsyncedFS{}))
		newClaudeIngestTask(home).run(t, dir)
		requireEqualRows(t, "after a kill at "+fileSystem.failed, expected, readAllRows(t, dir))
		kept := requireValue(filepath.Glob(filepath.Join(dir, lake.DamagedDir, "*", "*", "*", "*")))
		if len(kept) != 1 || string(requireValue(os.ReadFile(kept[0]))) != "invalid" {
			t.Fatalf("after a kill at %s, the damaged file is not kept: %q", fileSystem.failed, kept)
		}
	}
}

// TestKilledExport requires that Verify never accepts a partial export as complete.
func TestKilledExport(t *testing.T) {
	t.Parallel()
	home, dir, start := t.TempDir(), t.TempDir(), t.TempDir()
	exporting := func(to string, fileSystem atomicfile.FileSystem) task {
		return func(_ context.Context, w *lake.Writer) error {
			_, err := export.Write(t.Context(), w, to, export.Options{User: "u", Now: time.Now(), FS: fileSystem})
			return err
		}
	}
	writeLog(t, home, "a", formatCall(1, 11, 5))
	newClaudeIngestTask(home).run(t, dir)
	exporting(start, unsyncedFS{}).run(t, dir)
	writeLog(t, home, "b", formatCall(2, 11, 5), formatCall(3, 12, 5))
	newClaudeIngestTask(home).run(t, dir)
	for step := 1; ; step++ {
		team := t.TempDir()
		copyTree(t, start, team)
		fileSystem := newFaultyFS(team, step, true)
		if exporting(team, fileSystem).runOn(t.Context(), dir, unsyncedFS{}) == nil {
			return
		}
		readAllRows(t, team) // even a plain glob has no key twice
		if h := requireValue(requireValue(lake.Open(team)).Verify(t.Context())); len(h.Problems) == 0 && h.Rows != 1 && h.Rows != 3 {
			t.Fatalf("after a kill at %s, %d rows were accepted as a complete export", fileSystem.failed, h.Rows)
		}
		exporting(team, unsyncedFS{}).run(t, dir)
		if actual, problems := readAllRows(t, team), findProblems(t, team); len(actual) != 3 || len(problems) > 0 {
			t.Fatalf("after a kill at %s and another export: %d rows, %v", fileSystem.failed, len(actual), problems)
		}
	}
}
