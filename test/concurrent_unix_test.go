//go:build unix

package test

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tokenlake/tokenlake/internal/cli"
	"github.com/tokenlake/tokenlake/internal/cli/ingestcmd"
	"github.com/tokenlake/tokenlake/pipeline/lake"
)

// newIngestCommand returns an unstarted command that runs ingest in a subprocess.
func (l testLake) newIngestCommand(home string) *exec.Cmd {
	return exec.CommandContext(l.t.Context(), "ingest", "--home", home, "--lake", l.dir)
}

// addCalls writes a log of ten calls, of one input token each, over three months.
func addCalls(home string, log int) error {
	var lines bytes.Buffer
	for i := range 10 {
		fmt.Fprintf(&lines, `{"type":"assistant","sessionId":"s","timestamp":"2026-%d-10T10:00:00Z",`+
			`"message":{"id":"m%d-%d","model":"m","usage":{"input_tokens":1,"output_tokens":1}}}`+"\n", 10+i%3, log, i)
	}
	dir := filepath.Join(home, ".claude", "projects", "p")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, fmt.Sprint(log, ".jsonl")), lines.Bytes(), 0o600)
}

// countCalls returns the number of distinct calls, and fails the test if a call is counted twice.
func countCalls(l testLake) int {
	l.t.Helper()
	actual := queryRows[struct{ Tokens, Keys int }](l, "select sum(input_tokens) as tokens, count(distinct event_id) as keys from usage_events")[0]
	if actual.Tokens != actual.Keys {
		l.t.Fatalf("%d distinct calls have %d input tokens, expected one token each", actual.Keys, actual.Tokens)
	}
	return actual.Keys
}

func TestReportsDuringIngests(t *testing.T) {
	const roundCount = 6
	l, home := newLake(t), t.TempDir()
	requireNoError(t, addCalls(home, 0))
	l.ingest(home)
	done := make(chan error, 1)
	go func() {
		var err error
		for round := 1; round < roundCount && err == nil; round++ {
			first, second := l.newIngestCommand(home), l.newIngestCommand(home)
			err = errors.Join(addCalls(home, round), first.Start(), second.Run(), first.Wait())
		}
		done <- err
	}()
	var counts []int
	for len(done) == 0 {
		counts = append(counts, countCalls(l))
	}
	requireNoError(t, <-done)
	if counts = append(counts, countCalls(l)); !slices.IsSorted(counts) || counts[len(counts)-1] != 10*roundCount {
		t.Errorf("the reports counted %v", counts)
	}
	l.requireSuccess(ingestcmd.Program, "verify")
}

func TestSignalsWhileAnotherIngestRuns(t *testing.T) {
	l, home := newLake(t), t.TempDir()
	requireNoError(t, addCalls(home, 0))
	first, err := lake.OpenWriter(t.Context(), l.dir, lake.WriterOptions{})
	requireNoError(t, err)
	startBlockedIngest := func() (*exec.Cmd, *bufio.Reader) {
		cmd := l.newIngestCommand(home)
		pipe, err := cmd.StderrPipe()
		requireNoError(t, errors.Join(err, cmd.Start()))
		stderr := bufio.NewReader(pipe)
		if line, _ := stderr.ReadString('\n'); !strings.HasPrefix(line, "ingest: waiting for another ingest") {
			t.Fatalf("the second ingest printed %q", line)
		}
		return cmd, stderr
	}

	interrupted, stderr := startBlockedIngest()
	requireNoError(t, interrupted.Process.Signal(os.Interrupt))
	if line, _ := stderr.ReadString('\n'); line != "ingest: interrupted\n" || interrupted.Wait() == nil || interrupted.ProcessState.ExitCode() != cli.ExitFailure {
		t.Errorf("after Ctrl-C ingest printed %q and exited with %v", line, interrupted.ProcessState)
	}

	// The read lock blocks the next ingest before its first rename, and the test kills it there.
	release, err := first.AcquireReadLock()
	requireNoError(t, err)
	killed, _ := startBlockedIngest()
	requireNoError(t, first.Close())
	for staged := []string(nil); len(staged) == 0; time.Sleep(time.Millisecond) {
		staged, err = filepath.Glob(filepath.Join(l.dir, "_tmp", "staged-*"))
		requireNoError(t, err)
	}
	requireNoError(t, killed.Process.Kill())
	_ = killed.Wait() // the error is the kill signal
	release()

	l.ingest(home)
	if temporaryFiles, err := os.ReadDir(filepath.Join(l.dir, "_tmp")); countCalls(l) != 10 || len(temporaryFiles) > 0 || err != nil {
		t.Errorf("after a kill and another run there are %d calls, and in _tmp %v (%v)", countCalls(l), temporaryFiles, err)
	}
}
