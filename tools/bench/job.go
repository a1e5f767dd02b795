//go:build unix

package main

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// job is an operation to time, and its measurements.
type job struct {
	commands        [][]string // run in sequence, and timed together
	homeDir         string
	env             []string     // besides HOME and TZ
	setUp           func() error // called before each run, and not timed
	function        func() error // timed instead of commands
	allowedExitCode int          // besides 0

	warmUpDuration time.Duration
	durations      []time.Duration
	peakBytes      int64
	outputPath     string // of the last command's standard output
	err            error
}

// withEmptyDirectory makes j delete dir before each run.
func (j *job) withEmptyDirectory(dir string) *job {
	j.setUp = func() error { return os.RemoveAll(dir) }
	return j
}

func (j *job) computeMedian() time.Duration {
	sorted := slices.Sorted(slices.Values(j.durations))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// getSeconds returns the median duration, or NaN if j failed.
func (j *job) getSeconds() float64 {
	if j.err != nil {
		return math.NaN()
	}
	return j.computeMedian().Seconds()
}

func (j *job) String() string {
	switch {
	case j.err != nil:
		return failedCell
	case j.function != nil:
		return formatDuration(j.computeMedian())
	default:
		return fmt.Sprintf("%s, %d MiB", formatDuration(j.computeMedian()), j.peakBytes>>20)
	}
}

// runInterleaved runs every job once per round, so that a change in the machine's
// load affects all jobs equally. The first round is the warm-up.
func (b *bench) runInterleaved(title string, jobs ...*job) {
	fmt.Fprintln(os.Stderr, "timing", title)
	for round := range b.runCount + 1 {
		for i, j := range jobs {
			if j.err != nil {
				continue
			}
			j.outputPath = b.joinScratch(fmt.Sprint("output-", i))
			duration, err := j.run()
			switch j.err = err; {
			case err != nil:
				b.reportFailure(title, err)
			case round == 0:
				j.warmUpDuration, j.peakBytes = duration, 0
			default:
				j.durations = append(j.durations, duration)
			}
		}
	}
}

// runOnce runs j without recording its duration, and returns its standard output.
func (b *bench) runOnce(j *job) (string, error) {
	j.outputPath = b.joinScratch("output")
	if _, err := j.run(); err != nil {
		return "", err
	}
	output, err := os.ReadFile(j.outputPath)
	return string(output), err
}

func (j *job) run() (time.Duration, error) {
	if j.setUp != nil {
		if err := j.setUp(); err != nil {
			return 0, err
		}
	}
	start := time.Now()
	if j.function != nil {
		err := j.function()
		return time.Since(start), err
	}
	for _, argv := range j.commands {
		if err := j.runProcess(argv); err != nil {
			return 0, err
		}
	}
	return time.Since(start), nil
}

// runProcess updates j.peakBytes. The kernel never reports a child's peak memory
// below its parent's, so this program must not hold logs or large outputs.
func (j *job) runProcess(argv []string) error {
	stdout, err := os.Create(j.outputPath)
	if err != nil {
		return err
	}
	defer stdout.Close()
	var stderr bytes.Buffer
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = j.homeDir, stdout, &stderr
	cmd.Env = append([]string{"HOME=" + j.homeDir, "TZ=UTC"}, j.env...)
	err = cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != j.allowedExitCode) {
		return fmt.Errorf("%s: %w: %.300s", strings.Join(argv, " "), err, stderr.String())
	}
	peakBytes := int64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) //nolint:unconvert // 32 bits on some systems
	if runtime.GOOS != "darwin" {
		peakBytes *= 1024
	}
	j.peakBytes = max(j.peakBytes, peakBytes)
	return nil
}

// runSetupCommand runs an untimed command in the caller's environment.
func runSetupCommand(argv ...string) error {
	if output, err := exec.Command(argv[0], argv[1:]...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", strings.Join(argv, " "), err, output)
	}
	return nil
}

// replaceDirectory replaces targetDir with a copy of sourceDir that has the same mtimes.
func replaceDirectory(targetDir, sourceDir string) error {
	if err := os.RemoveAll(targetDir); err != nil {
		return err
	}
	return runSetupCommand("cp", "-a", sourceDir, targetDir)
}
