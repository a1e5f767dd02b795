//go:build unix

package sqlite

import (
	"errors"
	"os"
	"syscall"
	"time"
)

// acquireSharedLock takes the lock that SQLite's readers hold, on the byte range that
// the file format reserves for it. Closing f releases the lock.
func acquireSharedLock(f *os.File) error {
	shared := syscall.Flock_t{Type: syscall.F_RDLCK, Start: 1<<30 + 2, Len: 510}
	for start := time.Now(); time.Since(start) < lockTimeout; time.Sleep(5 * time.Millisecond) {
		err := syscall.FcntlFlock(f.Fd(), syscall.F_SETLK, &shared)
		if !errors.Is(err, syscall.EAGAIN) && !errors.Is(err, syscall.EACCES) {
			return err
		}
	}
	return errLocked
}
