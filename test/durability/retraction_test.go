package durability

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/schema"
)

// TestRandomRetractionHistories ingests random logs into two lakes with old and new parsers, imports
// each lake into the other, and restores old files. Each word must have one row, under the corrected
// key if the new parser has ever read it.
func TestRandomRetractionHistories(t *testing.T) {
	t.Parallel()
	for seed := range uint64(chooseByTestMode(*historyCount, 1)) {
		random, home := rand.New(rand.NewPCG(seed, 0)), t.TempDir()
		dirs := []string{t.TempDir(), t.TempDir()}
		isCorrected := []map[string]bool{{}, {}} // by lake and word
		oldFiles := []map[string][]byte{{}, {}}  // by lake and path
		for step := range chooseByTestMode(30, 15) {
			target := random.IntN(2)
			switch dir := dirs[target]; {
			case len(isCorrected[1-target]) > 0 && random.IntN(4) == 0:
				newImportTask(dirs[1-target]).run(t, dir)
				for word, value := range isCorrected[1-target] {
					isCorrected[target][word] = isCorrected[target][word] || value
				}
			case len(oldFiles[target]) > 0 && random.IntN(4) == 0:
				for path, data := range oldFiles[target] {
					writeFile(t, path+"-copy.parquet", data)
				}
				openAndClose.run(t, dir)
			default:
				version, log := 2+random.Int64N(2), ""
				for range 1 + random.IntN(5) {
					word := fmt.Sprint([]string{"early", "late", "word"}[random.IntN(3)], random.IntN(8))
					log += word + "\n"
					isCorrected[target][word] = isCorrected[target][word] || version == 3
				}
				requireNoError(t, os.RemoveAll(home))
				writeFile(t, filepath.Join(home, fmt.Sprint(step, ".jsonl")), []byte(log))
				newIngestTask(newIngestOptions(wordsAdapter{version}, home)).run(t, dir)
				if paths := listCallFiles(dir); len(oldFiles[target]) == 0 {
					oldFiles[target][paths[0]] = requireValue(os.ReadFile(paths[0]))
				}
			}
			expected := map[schema.ID]bool{}
			for word, value := range isCorrected[target] {
				expected[map[bool]schema.ID{false: schema.NewID(word), true: schema.NewID("corrected", word)}[value]] = true
			}
			actual := map[schema.ID]bool{}
			for _, record := range readAllRows(t, dirs[target]) {
				if call, ok := record.(*schema.UsageEvent); ok {
					actual[call.ID] = true
				}
			}
			if !maps.Equal(expected, actual) {
				t.Fatalf("seed %d, step %d: the lake has the keys %v, expected %v", seed, step, actual, expected)
			}
			requireNoError(t, checkAsReport(dirs[target]))
		}
	}
}

func TestRetractionRemovesEmptiedFile(t *testing.T) {
	t.Parallel()
	home, dir := t.TempDir(), t.TempDir()
	writeFile(t, filepath.Join(home, "a.jsonl"), []byte("late\n"))
	newIngestTask(newIngestOptions(wordsAdapter{2}, home)).run(t, dir)
	newIngestTask(newIngestOptions(wordsAdapter{3}, home)).run(t, dir)
	if paths := listCallFiles(dir); len(paths) != 1 || !strings.Contains(paths[0], "month=2026-12") {
		t.Errorf("the files of usage_events are %q, expected only that of December", paths)
	}
	if problems := findProblems(t, dir); len(problems) > 0 {
		t.Errorf("Verify found %v", problems)
	}
}

// TestEveryCommitHasEachWordOnce replaces the keys of a log that is much longer than a batch.
func TestEveryCommitHasEachWordOnce(t *testing.T) {
	t.Parallel()
	const wordCount = 2500
	home, dir := t.TempDir(), t.TempDir()
	var log strings.Builder
	for i := range wordCount {
		fmt.Fprintln(&log, "late", i)
	}
	writeFile(t, filepath.Join(home, "a.jsonl"), []byte(log.String()))
	newIngestTask(newIngestOptions(wordsAdapter{2}, home)).run(t, dir)
	options := newIngestOptions(wordsAdapter{3}, home)
	options.BatchRows = 1000
	var callCounts []int
	requireNoError(t, newIngestTask(options).runOn(t.Context(), dir, observedFS{onRename: func(path string) {
		if filepath.Base(path) == "manifest.json" {
			l, callCount := &lake.Lake{Dir: dir}, 0
			for _, file := range requireValue(l.ListFiles(schema.UsageEvents)) {
				callCount += len(requireValue(l.ReadRows(file)))
			}
			callCounts = append(callCounts, callCount)
		}
	}}))
	if len(callCounts) < 3 || slices.Min(callCounts) != wordCount || slices.Max(callCounts) != wordCount {
		t.Errorf("the commits have %v calls, expected at least 3 commits with %d", callCounts, wordCount)
	}
}
