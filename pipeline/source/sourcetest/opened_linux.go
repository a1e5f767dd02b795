package sourcetest

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source"
)

// AssertNeverOpened creates a file at each of paths, relative to home, and fails if the adapter opens one. The adapter
// searches its own roots, and also all of home, as it would if a user passed that directory to --path.
func AssertNeverOpened(t testing.TB, adapter source.Adapter, home string, paths ...string) {
	t.Helper()
	watcher, err := syscall.InotifyInit1(syscall.IN_NONBLOCK | syscall.IN_CLOEXEC)
	requireNoError(t, err)
	defer syscall.Close(watcher) //nolint:errcheck // the descriptor is only read
	pathsByWatch := map[int]string{}
	for _, relativePath := range paths {
		path := filepath.Join(home, relativePath)
		requireNoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		requireNoError(t, os.WriteFile(path, []byte(`{"apiKey":"secret"}`), 0o600))
		watch, err := syscall.InotifyAddWatch(watcher, path, syscall.IN_OPEN)
		requireNoError(t, err)
		pathsByWatch[watch] = relativePath
	}
	for _, roots := range [][]source.Root{adapter.ListRoots(source.Env{Home: home, Isolated: true}), {{Path: home}}} {
		trees, _ := source.FindFiles(adapter, roots)
		for _, input := range adapter.ListInputs(trees) {
			_, _ = input.Read(t.Context(), input.File, nil, source.NewDiscardSink(4096)) // only the opened files matter
		}
	}
	events := make([]byte, 4096)
	if byteCount, _ := syscall.Read(watcher, events); byteCount > 0 { // without events, it fails with EAGAIN
		t.Errorf("%s opened %s", adapter.Describe().Name, pathsByWatch[int(binary.NativeEndian.Uint32(events))])
	}
}
