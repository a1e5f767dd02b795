package sample

import (
	"cmp"
	"database/sql"
	"fmt"
	"os"
	"time"

	_ "modernc.org/sqlite" // registers the driver
)

// database is a SQLite file that is written in one transaction. After an error, exec does nothing.
type database struct {
	path       string
	db         *sql.DB
	tx         *sql.Tx
	statements map[string]*sql.Stmt
	modTime    time.Time
	err        error
}

// getDatabase opens or creates the named database on first use. Its file's mtime will be at least modTime.
func (h *home) getDatabase(name, schema string, modTime time.Time) *database {
	d := h.databases[name]
	if d == nil {
		d = &database{statements: map[string]*sql.Stmt{}}
		h.databases[name] = d
		if d.path, d.err = h.prepareFile(name); d.err == nil {
			d.err = d.open(schema)
		}
	}
	if modTime.After(d.modTime) {
		d.modTime = modTime
	}
	return d
}

func (d *database) open(schema string) (err error) {
	if _, err := os.Stat(d.path); err == nil {
		schema = ""
	}
	if d.db, err = sql.Open("sqlite", d.path); err != nil {
		return err
	}
	d.db.SetMaxOpenConns(1)
	// A journal would only write every page twice.
	if _, err := d.db.Exec("pragma journal_mode = off; pragma synchronous = off;" + schema); err != nil {
		return err
	}
	d.tx, err = d.db.Begin()
	return err
}

func (d *database) exec(query string, args ...any) {
	if d.err == nil && d.statements[query] == nil {
		d.statements[query], d.err = d.tx.Prepare(query)
	}
	if d.err == nil {
		_, d.err = d.statements[query].Exec(args...)
	}
}

func (d *database) close() error {
	if d.tx != nil {
		commitErr := d.tx.Commit()
		_, err := d.db.Exec("pragma journal_mode = wal") // as in the clients' databases
		d.err = cmp.Or(d.err, commitErr, err)
	}
	if d.db != nil {
		d.err = cmp.Or(d.err, d.db.Close(), os.Chtimes(d.path, d.modTime, d.modTime))
	}
	if d.err != nil {
		return fmt.Errorf("write %s: %w", d.path, d.err)
	}
	return nil
}
