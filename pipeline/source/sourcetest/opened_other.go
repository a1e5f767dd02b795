//go:build !linux

package sourcetest

import (
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source"
)

// AssertNeverOpened skips the test, because it needs inotify.
func AssertNeverOpened(t testing.TB, _ source.Adapter, _ string, _ ...string) {
	t.Skip("inotify is available only on Linux")
}
