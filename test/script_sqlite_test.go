package test

import (
	"database/sql"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
)

// runSQLite implements "sqlite [-hold] DATABASE FILE...", which executes each FILE. With -hold the connection
// stays open, with its locks and its write-ahead log, until the script ends.
func runSQLite(ts *testscript.TestScript, _ bool, args []string) {
	hold := args[0] == "-hold"
	if hold {
		args = args[1:]
	}
	path := ts.MkAbs(args[0])
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o700))
	db, err := sql.Open("sqlite", path)
	ts.Check(err)
	ts.Defer(func() { _ = db.Close() }) // an error cannot affect the finished script
	for _, file := range args[1:] {
		_, err = db.Exec(ts.ReadFile(file))
		ts.Check(err)
	}
	if !hold {
		ts.Check(db.Close())
	}
}
