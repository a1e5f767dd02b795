package durability

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source/claude"
)

// observedFS calls onRename with the destination of each rename.
type observedFS struct {
	unsyncedFS
	onRename func(path string)
}

func (o observedFS) Rename(from, to string) error {
	defer o.onRename(to)
	return o.unsyncedFS.Rename(from, to)
}

func TestIngestWritesEachFileOnce(t *testing.T) {
	t.Parallel()
	const logCount, callsPerLog = 20, 10
	home, dir := t.TempDir(), t.TempDir()
	for i := range logCount {
		lines := []string{formatCall(callsPerLog*i, 10, 5)} // October is too small to get a file per batch
		for j := 1; j < callsPerLog; j++ {
			lines = append(lines, formatCall(callsPerLog*i+j, 12, 5))
		}
		writeLog(t, home, fmt.Sprint(i), lines...)
	}
	options := newIngestOptions(claude.Adapter{}, home)
	options.BatchRows = 3 * logCount
	writeCounts := map[string]int{}
	fileSystem := observedFS{onRename: func(path string) {
		if strings.HasSuffix(path, ".parquet") {
			writeCounts[path]++
		}
	}}
	for range 2 { // the second run has nothing to write
		requireNoError(t, newIngestTask(options).runOn(t.Context(), dir, fileSystem))
	}
	filesPerMonth := map[string]int{}
	for path, count := range writeCounts {
		if filesPerMonth[filepath.Base(filepath.Dir(path))]++; count != 1 {
			t.Errorf("%s was written %d times", path, count)
		}
	}
	if rowCount := len(readAllRows(t, dir)); rowCount != logCount*callsPerLog || filesPerMonth["month=2026-10"] != 1 || filesPerMonth["month=2026-12"] < 3 {
		t.Errorf("the lake has %d rows in the files %v", rowCount, filesPerMonth)
	}
}
