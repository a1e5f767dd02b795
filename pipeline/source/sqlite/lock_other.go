//go:build !unix

package sqlite

import "os"

// acquireSharedLock is a no-op on this platform, so a concurrent write causes a second read.
func acquireSharedLock(*os.File) error { return nil }
