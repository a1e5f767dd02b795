package durability

import (
	"bytes"
	"errors"
	"os"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/lake"
)

// TestFlippedBits flips bits throughout a file, including its footer, and keeps the
// modification time. Every reader must detect it, and a writer must not overwrite the file.
func TestFlippedBits(t *testing.T) {
	t.Parallel()
	home, start := t.TempDir(), t.TempDir()
	writeLog(t, home, "a", formatCall(1, 11, 5))
	newClaudeIngestTask(home).run(t, start)
	original := requireValue(os.ReadFile(listCallFiles(start)[0]))
	writeLog(t, home, "a", formatCall(2, 11, 5))
	for offset := 0; offset < len(original); offset += chooseByTestMode(71, 499) {
		path, damaged := listCallFiles(start)[0], bytes.Clone(original)
		damaged[offset] ^= 1 << (offset % 8)
		info := requireValue(os.Stat(path))
		writeFile(t, path, damaged)
		requireNoError(t, os.Chtimes(path, info.ModTime(), info.ModTime()))
		if err := checkAsReport(start); !errors.Is(err, lake.ErrDamaged) {
			t.Fatalf("with byte %d damaged, the report's check returned %v", offset, err)
		}
		if problems := findProblems(t, start); len(problems) == 0 || problems[0].Kind != lake.ProblemDamaged {
			t.Fatalf("with byte %d damaged, Verify found %v", offset, problems)
		}
		if err := newClaudeIngestTask(home).runOn(t.Context(), start, unsyncedFS{}); !errors.Is(err, lake.ErrDamaged) {
			t.Fatalf("with byte %d damaged, the run returned %v", offset, err)
		}
		if !bytes.Equal(damaged, requireValue(os.ReadFile(path))) {
			t.Fatalf("with byte %d damaged, the file was overwritten", offset)
		}
	}
}
