package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	walSuffix   = "-wal"
	indexSuffix = "-shm"
	lockTimeout = 3 * time.Second
)

type snapshotReader func(*sql.Conn, *sql.Tx) error

// runInSnapshot calls read, at most twice, with a consistent view of a database.
//
// Even a read-only connection creates a missing write-ahead log and its index. It then
// leaves them behind, or fails in a read-only directory. The connection options
// therefore depend on which of those files exist.
func runInSnapshot(ctx context.Context, path string, read snapshotReader) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	if !isInWALMode(f) {
		return runInTransaction(ctx, path, "", read)
	}
	// While this lock is held, a writer that exits does not checkpoint or delete its log.
	if err := acquireSharedLock(f); err != nil {
		return err
	}
	before, err := f.Stat()
	if err != nil {
		return err
	}
	log, logErr := os.Stat(path + walSuffix)
	_, indexErr := os.Stat(path + indexSuffix)
	switch {
	case logErr == nil && indexErr == nil: // another process has the database open
		return runInTransaction(ctx, path, "&readonly_shm=1", read)
	case logErr == nil && log.Size() > 0: // a copy without the index, such as a backup
		return runInCopy(ctx, path, read)
	}
	err = runInTransaction(ctx, path, "&immutable=1", read)
	if after, statErr := f.Stat(); statErr == nil && !after.ModTime().Equal(before.ModTime()) {
		return runInTransaction(ctx, path, "", read) // a writer checkpointed during the read
	}
	return err
}

func isInWALMode(f *os.File) bool {
	const readVersionOffset, walVersion = 19, 2
	var version [1]byte
	_, err := f.ReadAt(version[:], readVersionOffset)
	return err == nil && version[0] == walVersion
}

// runInCopy reads a temporary copy, next to which SQLite can rebuild the log's index.
func runInCopy(ctx context.Context, path string, read snapshotReader) (err error) {
	dir, err := os.MkdirTemp("", "tokenlake-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	copyPath := filepath.Join(dir, "db")
	for _, suffix := range []string{"", walSuffix} {
		if err := copyFile(copyPath+suffix, path+suffix); err != nil {
			return err
		}
	}
	return runInTransaction(ctx, copyPath, "", read)
}

func copyFile(to, from string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}

func runInTransaction(ctx context.Context, path, options string, read snapshotReader) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	address := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: fmt.Sprintf("mode=ro&_pragma=busy_timeout(%d)&_pragma=query_only(1)%s", lockTimeout.Milliseconds(), options),
	}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return err
	}
	defer db.Close()
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	tx, err := conn.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // nothing was written
	return read(conn, tx)
}
