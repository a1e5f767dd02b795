// Package test contains the end-to-end tests of the ingest and report commands.
package test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tokenlake/tokenlake/internal/cli"
	"github.com/tokenlake/tokenlake/internal/cli/ingestcmd"
	"github.com/tokenlake/tokenlake/internal/cli/reportcmd"
)

func TestMain(m *testing.M) {
	testscript.Main(isolatedRunner{m}, map[string]func(){"ingest": ingestcmd.Program.Main, "report": reportcmd.Program.Main})
}

// isolatedRunner runs the tests with HOME set to an empty directory, so that no test reads the developer's files.
type isolatedRunner struct{ *testing.M }

func (m isolatedRunner) Run() int {
	home, err := os.MkdirTemp("", "tokenlake-home")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home) //nolint:errcheck // a temporary directory
	for name, value := range map[string]string{"HOME": home, "USERPROFILE": home, "TZ": "UTC", "TOKENLAKE_DIR": "", "TOKENLAKE_NOW": "", "CAVEMAN_RULE_OVERHEAD_TOKENS": ""} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	return m.M.Run()
}

// testLake runs the commands in the test process, with --lake set to dir.
type testLake struct {
	t   testing.TB
	dir string
}

func newLake(t testing.TB) testLake {
	if testing.Short() {
		t.Skip("starts DuckDB for every report")
	}
	return testLake{t, filepath.Join(t.TempDir(), "lake")}
}

// run returns a command's exit code and output.
func (l testLake) run(program cli.Program, args ...string) (code int, stdout, stderr string) {
	var out, errs bytes.Buffer
	code = program.Execute(l.t.Context(), append(args, "--lake", l.dir), cli.Streams{In: strings.NewReader(""), Out: &out, Err: &errs})
	return code, out.String(), errs.String()
}

func (l testLake) requireSuccess(program cli.Program, args ...string) string {
	l.t.Helper()
	code, stdout, stderr := l.run(program, args...)
	if code != cli.ExitSuccess {
		l.t.Fatalf("%s %q exited with %d: %s", program.Name, args, code, stderr)
	}
	return stdout
}

func (l testLake) ingest(home string, args ...string) {
	l.t.Helper()
	l.requireSuccess(ingestcmd.Program, append(args, "--home", home, "--host", "test")...)
}

// runJSONReport returns a report's JSON output.
func runJSONReport[T any](l testLake, args ...string) T {
	l.t.Helper()
	var result T
	if err := json.Unmarshal([]byte(l.requireSuccess(reportcmd.Program, append(args, "--format", "json")...)), &result); err != nil {
		l.t.Fatal(err)
	}
	return result
}

// queryRows returns the rows of a query over the views.
func queryRows[T any](l testLake, sql string, args ...string) []T {
	l.t.Helper()
	return runJSONReport[[]T](l, append([]string{"sql", sql}, args...)...)
}

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
