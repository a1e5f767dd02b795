package durability

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/ingest"
	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/schema"
)

// corruptions are the changes that other programs and failing disks make to a lake's file.
var corruptions = []struct {
	name  string
	apply func(h *history, path string)
}{
	{"restore an older version", func(h *history, path string) { writeFile(h, path, h.pickVersion(path)) }},
	{"duplicate", func(h *history, path string) {
		writeFile(h, strings.TrimSuffix(path, ".parquet")+" (conflicted copy).parquet", h.pickVersion(path))
	}},
	{"delete", func(h *history, path string) { requireNoError(h, os.Remove(path)) }},
	{"flip a bit", func(h *history, path string) {
		info, data := requireValue(os.Stat(path)), requireValue(os.ReadFile(path))
		data[h.IntN(len(data))] ^= 1 << h.IntN(8)
		writeFile(h, path, data)
		if h.IntN(2) == 0 {
			requireNoError(h, os.Chtimes(path, info.ModTime(), info.ModTime()))
		}
	}},
}

// pickVersion returns a random earlier version of a file, or the current one if it has had no other.
func (h *history) pickVersion(path string) []byte {
	versions := h.fileVersions[path]
	return versions[h.IntN(max(1, len(versions)-1))]
}

// applyRandomCorruption damages one file of corruptedLake. A report must then be right or fail.
func (h *history) applyRandomCorruption() {
	l := &lake.Lake{Dir: h.corruptedLake}
	var paths, rewrittenPaths []string
	for _, file := range requireValue(l.ListAllFiles()) {
		path := l.Path(file)
		h.fileVersions[path] = slices.CompactFunc(append(h.fileVersions[path], requireValue(os.ReadFile(path))), bytes.Equal)
		if paths = append(paths, path); len(h.fileVersions[path]) > 1 {
			rewrittenPaths = append(rewrittenPaths, path)
		}
	}
	if len(rewrittenPaths) > 0 { // only these have an older version
		paths = rewrittenPaths
	}
	if len(paths) == 0 {
		return
	}
	corruption, path := corruptions[h.IntN(len(corruptions))], paths[h.IntN(len(paths))]
	h.Log(corruption.name, strings.TrimPrefix(path, h.corruptedLake))
	corruption.apply(h, path)
	if checkAsReport(h.corruptedLake) == nil {
		h.requireEqualTotals("after a corruption that a report does not detect")
	}
}

// ingestAfterCorruption requires that the next ingest and report give the right totals or
// fail, and that in the latter case the documented repair gives the right totals.
func (h *history) ingestAfterCorruption(options ingest.Options) {
	err := newIngestTask(options).runOn(h.Context(), h.corruptedLake, unsyncedFS{})
	if err != nil && !errors.Is(err, lake.ErrDamaged) {
		h.Fatal(err)
	}
	if err = errors.Join(err, checkAsReport(h.corruptedLake)); err != nil {
		h.Log("repair after:", err)
		requireNoError(h, repairLake(h.Context(), h.corruptedLake, unsyncedFS{}))
		newIngestTask(options).run(h, h.corruptedLake)
		newImportTask(h.lake).run(h, h.corruptedLake)
		requireNoError(h, repairLake(h.Context(), h.corruptedLake, unsyncedFS{}))
		requireNoError(h, checkAsReport(h.corruptedLake))
	}
	h.requireEqualTotals("after a corruption and an ingest")
}

// requireEqualTotals compares the keys of both lakes, and the token counts of their calls.
func (h *history) requireEqualTotals(description string) {
	h.Helper()
	expected, actual := stripLocations(readAllRows(h, h.lake)), stripLocations(readAllRows(h, h.corruptedLake))
	requireKeysKept(h, description, expected, actual)
	requireKeysKept(h, description+", in the intact lake", actual, expected)
	for key, record := range expected {
		if call, ok := record.(*schema.UsageEvent); ok {
			if other := actual[key].(*schema.UsageEvent); call.PromptTokens() != other.PromptTokens() || call.OutputTokens != other.OutputTokens {
				h.Fatalf("%s, %s has the counts %+v, expected %+v", description, key, other.Counts, call.Counts)
			}
		}
	}
}
