package test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/schema"
	sqlv1 "github.com/tokenlake/tokenlake/sql/v1"
)

var update = flag.Bool("update", false, "rewrite the expected output of the scripts")

// TestScripts runs each scenario in scripts/ with the home $WORK/home, the lake
// $WORK/lake, the zone UTC, and the clock at Wednesday, 2026-12-30 12:00.
func TestScripts(t *testing.T) {
	pattern := "*"
	if testing.Short() {
		pattern = "editor_agents"
	}
	files, err := filepath.Glob(filepath.Join("scripts", pattern+".txtar"))
	requireNoError(t, err)
	testscript.Run(t, testscript.Params{
		Files: files, UpdateScripts: *update, RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("TOKENLAKE_DIR", filepath.Join(env.WorkDir, "lake"))
			env.Setenv("TOKENLAKE_NOW", "2026-12-30T12:00:00Z")
			env.Setenv("TZ", "UTC")
			return os.MkdirAll(env.Getenv("HOME"), 0o700)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": requireExitCode, "append": appendFile, "modified": setModified, "checks": runChecks, "stored": requireStored, "sqlite": runSQLite,
			"unroot": stripWorkDirectory, "expand": expandFile, "json": assertJSON,
		},
	})
}

// requireExitCode implements "exits CODE COMMAND...", which runs COMMAND and fails unless it exits with CODE.
func requireExitCode(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if failure, ok := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...)); ok {
		code = failure.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, expected %s", code, args[0])
	}
}

// appendFile implements "append FROM TO [START:END]", which appends the file FROM, or that byte range of it, to TO.
func appendFile(ts *testscript.TestScript, _ bool, args []string) {
	data := ts.ReadFile(args[0])
	if len(args) > 2 {
		from, to, _ := strings.Cut(args[2], ":")
		parseOffset := func(text string, defaultOffset int) int {
			n, err := strconv.Atoi(text)
			if err != nil {
				return defaultOffset
			}
			return (n + len(data)) % len(data) // a negative offset is relative to the end
		}
		data = data[parseOffset(from, 0):parseOffset(to, len(data))]
	}
	target := ts.MkAbs(args[1])
	ts.Check(os.MkdirAll(filepath.Dir(target), 0o700))
	before, _ := os.ReadFile(target) // target may not exist yet
	ts.Check(os.WriteFile(target, append(before, data...), 0o600))
}

// stripWorkDirectory implements "unroot", which prints the previous stdout with paths relative to $WORK.
func stripWorkDirectory(ts *testscript.TestScript, _ bool, _ []string) {
	output := strings.ReplaceAll(ts.ReadFile("stdout"), ts.Getenv("WORK")+string(filepath.Separator), "")
	fmt.Fprint(ts.Stdout(), output)
}

// setModified implements "modified TIME FILE", which sets the modification time of a file or directory.
func setModified(ts *testscript.TestScript, _ bool, args []string) {
	at, err := time.Parse(time.RFC3339, args[0])
	ts.Check(err)
	ts.Check(os.Chtimes(ts.MkAbs(args[1]), at, at))
}

// buildFailingRowsQuery returns a query for the failing rows of the checks in sql/v1/checks, other than skippedChecks.
func buildFailingRowsQuery(skippedChecks ...string) string {
	files, _ := fs.Glob(sqlv1.Files, "checks/*.sql")
	var parts []string
	for _, file := range files {
		if name := strings.TrimSuffix(path.Base(file), ".sql"); !slices.Contains(skippedChecks, name) {
			parts = append(parts, fmt.Sprintf("select '%[1]s' as failed, cast(o as string) as failing_row from %[1]s as o", name))
		}
	}
	return strings.Join(parts, " union all ")
}

// runChecks implements "checks", which fails if any query in sql/v1/checks returns a row.
func runChecks(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Exec("report", "sql", buildFailingRowsQuery(), "--format", "json"))
	if failingRows := ts.ReadFile("stdout"); failingRows != "[]\n" {
		ts.Fatalf("failing rows: %s", failingRows)
	}
}

// requireStored implements "[!] stored TEXT", which searches every cell and state file of the lake for TEXT.
func requireStored(ts *testscript.TestScript, negated bool, args []string) {
	location, err := findInLake(ts.Getenv("TOKENLAKE_DIR"), args[0])
	ts.Check(err)
	if negated && location != "" {
		ts.Fatalf("%q is stored in %s", args[0], location)
	} else if !negated && location == "" {
		ts.Fatalf("%q is not stored", args[0])
	}
}

func findInLake(dir, text string) (location string, err error) {
	l, err := lake.Open(dir)
	if err != nil {
		return "", err
	}
	for _, table := range schema.Tables {
		files, err := l.ListFiles(table)
		for _, file := range files {
			rows, readErr := l.ReadRows(file)
			err = errors.Join(err, readErr)
			for _, row := range rows {
				if strings.Contains(fmt.Sprint(table.Record(row)), text) {
					return file.RelativePath(), nil
				}
			}
		}
		if err != nil {
			return "", err
		}
	}
	err = filepath.WalkDir(dir, func(file string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(file); bytes.Contains(data, []byte(text)) { // data is empty for a directory
			location = file
		}
		return err
	})
	return location, err
}
