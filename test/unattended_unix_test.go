//go:build unix

package test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/lake"
)

func TestOpenWriterRestrictsPermissionsOfEmptyDirectoryOnly(t *testing.T) {
	for existingEntry, expected := range map[string]os.FileMode{"": 0o700, "notes": 0o755} {
		directory := t.TempDir()
		requireNoError(t, os.MkdirAll(filepath.Join(directory, existingEntry), 0o755))
		requireNoError(t, os.Chmod(directory, 0o755))
		w, err := lake.OpenWriter(t.Context(), directory, lake.WriterOptions{})
		requireNoError(t, err)
		requireNoError(t, w.Close())
		info, err := os.Stat(directory)
		requireNoError(t, err)
		if actual := info.Mode().Perm(); actual != expected {
			t.Errorf("with the entry %q: actual mode %o, expected %o", existingEntry, actual, expected)
		}
	}
}
