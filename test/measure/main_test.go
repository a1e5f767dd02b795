//go:build unix

// Package measure tests "ingest measure" in a subprocess, with fake clients as the only programs on PATH.
package measure

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tokenlake/tokenlake/internal/cli/ingestcmd"
	"github.com/tokenlake/tokenlake/pipeline/measure"
	"github.com/tokenlake/tokenlake/pipeline/measure/client"
	"github.com/tokenlake/tokenlake/pipeline/measure/pack"
)

// TestMain runs the program that the test binary is linked as, if any.
func TestMain(m *testing.M) {
	name := filepath.Base(os.Args[0])
	if _, isClient := fakeProtocols[name]; isClient {
		runFakeClient()
	} else if name == "ingest" {
		client.PolicyRoot, measure.CountTokensURL = os.Getenv("TEST_POLICY_ROOT"), os.Getenv("TEST_COUNT_TOKENS_URL")
		ingestcmd.Program.Main()
	} else {
		m.Run()
	}
}

// machine is a temporary directory with its own PATH, home, /etc, lake and pack.
type machine struct {
	t    *testing.T
	root string
	env  []string
}

func newMachine(t *testing.T) *machine {
	t.Parallel()
	m := &machine{t: t, root: t.TempDir()}
	for _, directory := range []string{"bin", "home", "tmp"} {
		panicOnError(os.Mkdir(m.resolvePath(directory), 0o700))
	}
	m.env = []string{"PATH=" + m.resolvePath("bin"), "HOME=" + m.resolvePath("home"), "TMPDIR=" + m.resolvePath("tmp"), "TEST_POLICY_ROOT=" + m.root}
	m.linkProgram("ingest")
	return m
}

func (m *machine) resolvePath(name string) string { return filepath.Join(m.root, name) }

func (m *machine) linkProgram(name string) {
	executable, err := os.Executable()
	panicOnError(err)
	panicOnError(os.Symlink(executable, m.resolvePath("bin/"+name)))
}

func (m *machine) installClient(name string, b behavior) {
	if b.SystemPrompts == nil {
		b.SystemPrompts = []string{"Be brief."}
	}
	m.linkProgram(name)
	writeJSON(m.resolvePath("bin/"+name+".behavior"), b)
}

func (m *machine) listLaunches(name string) (records []launchRecord) {
	readJSON(m.resolvePath("bin/"+name+".launches"), &records)
	return records
}

// readFiles returns the content of each file below directory by relative path.
func (m *machine) readFiles(directory string) map[string]string {
	files, fileSystem := map[string]string{}, os.DirFS(m.resolvePath(directory))
	panicOnError(fs.WalkDir(fileSystem, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(fileSystem, name)
		files[name] = string(data)
		return err
	}))
	return files
}

func (m *machine) newCommand(args ...string) *exec.Cmd {
	cmd := exec.Command(m.resolvePath("bin/ingest"), append([]string{"measure", "--lake", "lake", "--out", "pack", "--json"}, args...)...)
	cmd.Dir, cmd.Env = m.root, m.env
	return cmd
}

// runMeasure returns the rows by harness, and stderr.
func (m *machine) runMeasure(expectedExitCode int, args ...string) (map[string]pack.Row, string) {
	m.t.Helper()
	var stderr strings.Builder
	cmd := m.newCommand(args...)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if cmd.ProcessState.ExitCode() != expectedExitCode {
		m.t.Fatalf("measure %q: expected exit code %d, actual %v: %s", args, expectedExitCode, err, &stderr)
	}
	var report pack.Report
	if len(stdout) > 0 {
		panicOnError(json.Unmarshal(stdout, &report))
	}
	rows := map[string]pack.Row{}
	for _, row := range report.Rows {
		rows[row.Harness] = row
	}
	return rows, stderr.String()
}

func assertContains(t *testing.T, text, substring string) {
	t.Helper()
	if !strings.Contains(text, substring) {
		t.Errorf("expected %q in %q", substring, text)
	}
}
