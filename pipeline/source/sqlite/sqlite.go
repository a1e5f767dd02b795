// Package sqlite reads SQLite databases that another program may be writing.
package sqlite

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	driver "modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/tokenlake/tokenlake/pipeline/source"
)

// Parser converts an SQLite database to rows.
//
// Its exported fields are its state, such as the last row read. They are saved as
// JSON and restored on the next run. The parser must validate them against the
// database, which may have been reset or replaced.
type Parser interface {
	// Parse reads one consistent snapshot. It sets out.Line to each row's id.
	Parse(ctx context.Context, tx *sql.Tx, out *source.Sink) error
}

// NewInput returns the Input for an SQLite file and its write-ahead log, which may
// contain the newest rows. Reading it creates and modifies no file in their directory.
func NewInput(file source.File, newParser func(source.File) Parser) source.Input {
	input := source.Input{File: file, Read: func(ctx context.Context, file source.File, checkpoint []byte, out *source.Sink) ([]byte, error) {
		var parser Parser
		err := runInSnapshot(ctx, file.Path, func(conn *sql.Conn, tx *sql.Tx) error {
			if parser = newParser(file); len(checkpoint) > 0 {
				if err := json.Unmarshal(checkpoint, parser); err != nil {
					slog.DebugContext(ctx, "reading the database from its start", "path", file.Path, "reason", err)
					parser = newParser(file)
				}
			}
			if err := parser.Parse(ctx, tx, out); err != nil {
				return err
			}
			n, err := countBytesRead(ctx, conn, tx)
			out.AddBytesRead(min(n, file.Size))
			return err
		})
		if err != nil {
			return nil, translateError(err)
		}
		return json.Marshal(parser)
	}}
	// SQLite stores the write-ahead log next to the target of a symbolic link.
	if path, err := filepath.EvalSymlinks(file.Path); err == nil {
		if log, err := os.Stat(path + walSuffix); err == nil {
			input.RelatedFiles = []source.File{{Path: path + walSuffix, Size: log.Size(), ModTime: log.ModTime()}}
		}
	}
	return input
}

// countBytesRead returns the size of the pages that conn has fetched, which after
// an incremental read is much less than the file size.
func countBytesRead(ctx context.Context, conn *sql.Conn, tx *sql.Tx) (int64, error) {
	var pageSize, pages int
	if err := tx.QueryRowContext(ctx, "pragma page_size").Scan(&pageSize); err != nil {
		return 0, err
	}
	err := conn.Raw(func(driverConn any) (err error) {
		pages, _, err = driverConn.(driver.DBStatus).Status(driver.DBStatusCacheMiss, false)
		return err
	})
	return int64(pages) * int64(pageSize), err
}

var errLocked = errors.New("locked by another program; the next run will try again")

func translateError(err error) error {
	if failure, ok := errors.AsType[*driver.Error](err); ok {
		switch failure.Code() & 0xff {
		case sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED:
			return errLocked
		case sqlite3.SQLITE_READONLY: // a journal has to be rolled back, which is a write
			return errors.New("its last writer was interrupted; it can be read once that program has run again")
		case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
			return fmt.Errorf("corrupt, or not an SQLite database: %w", err)
		}
	}
	return err
}
