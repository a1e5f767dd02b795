package measure

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/tokenlake/tokenlake/pipeline/measure/client"
	"github.com/tokenlake/tokenlake/pipeline/measure/pack"
	"github.com/tokenlake/tokenlake/pipeline/measure/process"
	"github.com/tokenlake/tokenlake/pipeline/measure/redact"
	"github.com/tokenlake/tokenlake/pipeline/measure/sink"
)

const (
	versionTimeout = 15 * time.Second
	maxLineLength  = 160
)

type trialMode int

const (
	mainAgentOnly trialMode = iota
	spawnSubagents
	loadAllTools
)

// withSink calls launch with a new sink and a new temporary directory, and then disposes of both.
func (m *measurement) withSink(handler sink.Handler, launch func(client.Trial) error) (err error) {
	// Clients put the path in their prompts, so its length is constant, unlike that of os.MkdirTemp.
	directory, err := filepath.Abs(filepath.Join(os.TempDir(), "measure-"+rand.Text()[:8]))
	if err != nil {
		return err
	}
	if err := os.Mkdir(directory, 0o700); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(directory)) }()
	server, err := sink.Start(handler)
	if err != nil {
		return err
	}
	defer server.Close()
	return launch(client.Trial{
		Executable: m.executable, SinkURL: server.URL, Directory: directory, SessionID: uuid.NewString(),
		UserHome: m.UserHome, UseRealConfig: m.recipe.UsesRealConfig(m.Isolate),
	})
}

// detectVersion returns "" if the client does not print a version.
func (m *measurement) detectVersion(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, min(versionTimeout, m.Timeout))
	defer cancel()
	var result process.Result
	err := m.withSink(nil, func(trial client.Trial) error {
		cmd, err := client.PrepareVersionCommand(trial)
		if err == nil {
			result, err = process.Run(ctx, cmd)
		}
		return err
	})
	if err != nil || result.ExitCode != 0 {
		slog.Debug("version detection failed", "harness", m.recipe.Name, "exit_code", result.ExitCode, "error", err)
		return ""
	}
	return versionPattern.FindString(result.Output)
}

// runTrial launches the client once.
func (m *measurement) runTrial(ctx context.Context, mode trialMode) (pack.Row, pack.TrialFiles) {
	ctx, cancel := context.WithTimeout(ctx, m.Timeout)
	defer cancel()
	r := newRecorder(m.Now, func() { time.AfterFunc(m.Grace, cancel) })
	if mode == spawnSubagents {
		r.spawner = m.recipe.Spawner
	}
	var result process.Result
	err := m.withSink(r.handleRequest, func(trial client.Trial) error {
		trial.LoadAllTools = mode == loadAllTools
		cmd, cleanup, err := m.recipe.Prepare(trial)
		if err != nil {
			return err
		}
		slog.Debug("launching a client", "command", cmd.Args, "sink", trial.SinkURL)
		result, err = process.Run(ctx, cmd)
		return errors.Join(err, cleanup())
	})

	output := redact.Text(escapeSequencePattern.ReplaceAllString(result.Output, ""))
	row := r.measureCaptures(m.recipe.Name)
	lines := strings.Split(strings.TrimSpace(output), "\n")
	row.HarnessSaid, row.HarnessSaidLast = truncateLine(lines[0]), truncateLine(lines[len(lines)-1])
	// Without tools, a request is the agent's only if the client finished; otherwise it is a title or router call.
	isFinished := err == nil && !result.Canceled && result.ExitCode == 0
	switch {
	case row.Primary != nil && (len(row.Primary.Tools) > 0 || isFinished):
		row.Status, row.PickRule = pack.StatusOK, row.Primary.PickRule()
		if err != nil {
			row.Reason = "cleanup failed: " + err.Error()
		}
	case err != nil:
		row.Primary, row.Status, row.Reason = nil, pack.StatusSpawnFailed, err.Error()
	case result.Canceled:
		row.Primary, row.Status, row.Reason = nil, pack.StatusNoCapture, fmt.Sprintf("no agent request arrived within the timeout of %s", m.Timeout)
	default:
		row.Primary, row.Status, row.Reason = nil, pack.StatusNoCapture, fmt.Sprintf("the client exited with code %d before it sent an agent request", result.ExitCode)
	}
	return row, pack.TrialFiles{Harness: m.recipe.Name, Output: output, Captures: r.captures}
}

var (
	escapeSequencePattern = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)
	versionPattern        = regexp.MustCompile(`\d+\.\d+(?:[.+-]\w+){0,6}`)
)

func truncateLine(line string) string {
	return fmt.Sprintf("%.*s", maxLineLength, strings.TrimSpace(line))
}
