package lake

import (
	"context"
	"errors"
	"io/fs"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

const (
	writerLock = "lock"      // held by the one writer until Close
	readerLock = "read.lock" // shared by readers; the writer takes it to replace a file
)

// AcquireReadLock prevents the replacement of the lake's files and manifest until release is called.
// DuckDB opens a file more than once in a query, and fails if it has changed.
func (l *Lake) AcquireReadLock() (release func(), err error) {
	lock := flock.New(l.statePath(readerLock))
	err = lock.RLock()
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		return func() {}, nil // a copy or a read-only mount, which no ingest writes
	}
	return func() { _ = lock.Unlock() }, err // the lock ends with the process anyway
}

// interruptedLockTimeout is the maximum wait for the exclusive lock after w.ctx is canceled.
const interruptedLockTimeout = time.Second

// runWithExclusiveLock calls replace while no reader holds the read lock.
func (w *Writer) runWithExclusiveLock(replace func() error) error {
	lock := flock.New(w.statePath(readerLock))
	locked := make(chan error, 1)
	go func() { locked <- lock.Lock() }() // polling would miss the intervals between reports
	var err error
	select {
	case err = <-locked:
	case <-w.ctx.Done():
		select {
		case err = <-locked:
		case <-time.After(interruptedLockTimeout):
			go func() { _ = errors.Join(<-locked, lock.Unlock()) }() // releases the lock once it is acquired
			return w.ctx.Err()
		}
	}
	if err != nil {
		return err
	}
	return errors.Join(replace(), lock.Unlock())
}

// acquireWriterLock waits for any other writer, and first calls onWait if that is not nil.
func (l *Lake) acquireWriterLock(ctx context.Context, onWait func()) (*flock.Flock, error) {
	lock := flock.New(l.statePath(writerLock))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		if onWait != nil {
			onWait()
		}
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	return lock, err
}
