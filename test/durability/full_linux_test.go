package durability

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/tokenlake/tokenlake/internal/atomicfile"
)

// TestFullDisk fills a small file system of its own, and frees one page after
// another until the run succeeds.
func TestFullDisk(t *testing.T) {
	root, home, reference := t.TempDir(), t.TempDir(), t.TempDir()
	if err := syscall.Mount("tmpfs", root, "tmpfs", 0, "size=2m"); err != nil {
		t.Skipf("cannot mount a file system: %v", err)
	}
	t.Cleanup(func() { requireNoError(t, syscall.Unmount(root, 0)) })
	dir, ingestTask := getLakeDir(root), newClaudeIngestTask(home)
	writeLog(t, home, "expired", formatCall(0, 10, 5))
	ingestTask.run(t, dir)
	ingestTask.run(t, reference)
	requireNoError(t, os.Remove(getLogPath(home, "expired")))
	var lines []string
	for id := range 600 {
		lines = append(lines, formatCall(id+1, 10+id%3, id))
	}
	writeLog(t, home, "a", lines...)
	ingestTask.run(t, reference)

	filler := filepath.Join(root, "filler")
	if err := os.WriteFile(filler, make([]byte, 4<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("the disk did not fill: %v", err)
	}
	published, failureCount := readAllRows(t, dir), 0
	for ; ; failureCount++ {
		err := ingestTask.runOn(t.Context(), dir, atomicfile.Private)
		if err == nil {
			break
		} else if !errors.Is(err, syscall.ENOSPC) {
			t.Fatal(err)
		}
		current := readAllRows(t, dir)
		requireKeysKept(t, "on a full disk", published, current)
		published = current
		requireNoError(t, os.Truncate(filler, requireValue(os.Stat(filler)).Size()-int64(os.Getpagesize())))
	}
	if failureCount == 0 {
		t.Fatal("the full disk stopped no run")
	}
	requireEqualRows(t, "once there is free space", readAllRows(t, reference), readAllRows(t, dir))
}
