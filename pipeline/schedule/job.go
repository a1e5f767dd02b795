package schedule

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/calendar"
)

// Job is the work of one night.
type Job struct {
	IngestProgram, ReportProgram string
	ConfigArgs                   []string // flags of both programs, such as --lake
	IngestArgs                   []string // flags of the ingest step only
	PricesSource                 string   // the catalogue to import, or "" for none
	ReportDirectory              string
}

// Step is one command of a Job.
type Step struct {
	Name string
	Args []string
}

// ListSteps returns the job's commands. The report covers the last complete week
// in now's time zone, and its file is named after that week, so earlier reports are kept.
func (j Job) ListSteps(now time.Time) []Step {
	week := calendar.NewDate(now).AddDays(-7).ISOWeek()
	steps := []Step{{"ingest", slices.Concat([]string{j.IngestProgram, "--quiet"}, j.IngestArgs, j.ConfigArgs)}}
	if j.PricesSource != "" {
		steps = append(steps, Step{"prices", append([]string{j.IngestProgram, "prices", j.PricesSource, "--quiet"}, j.ConfigArgs...)})
	}
	reportPath := filepath.Join(j.ReportDirectory, week+".md")
	return append(steps, Step{"report", append([]string{j.ReportProgram, "week", "--week", week, "--out", reportPath}, j.ConfigArgs...)})
}

// Run runs the step as a child process and returns its exit code. It returns
// an error only if the process could not start or was terminated by a signal.
func (s Step) Run(ctx context.Context, output io.Writer) (exitCode int, err error) {
	command := exec.CommandContext(ctx, s.Args[0], s.Args[1:]...)
	command.Stdout, command.Stderr = output, output
	err = command.Run()
	if exitErr, ok := errors.AsType[*exec.ExitError](err); ok && exitErr.Exited() {
		return exitErr.ExitCode(), nil
	} else if err != nil {
		return 0, fmt.Errorf("run the %s step: %w", s.Name, err)
	}
	return 0, nil
}
