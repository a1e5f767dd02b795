// Package schedule installs a daily command with cron, systemd or launchd, and
// defines the nightly job that the command runs.
package schedule

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Entry is a command that runs once a day, at a local time.
type Entry struct {
	Hour, Minute int
	Args         []string // Args[0] is the absolute path of the program
}

// Validate rejects arguments that a line-oriented or XML scheduler file cannot represent.
func (e Entry) Validate() error {
	for _, arg := range e.Args {
		if !utf8.ValidString(arg) || strings.ContainsFunc(arg, unicode.IsControl) {
			return fmt.Errorf("cannot schedule the argument %q: it contains a control character or invalid UTF-8", arg)
		}
	}
	return nil
}

// File is a scheduler's configuration file. For cron, Path is "crontab" and Content is one line of it.
type File struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

// Scheduler manages tokenlake's single entry in one of the user's schedulers.
type Scheduler interface {
	Name() string
	// Probe returns an error if the scheduler cannot be used on this machine.
	Probe(ctx context.Context) error
	// RenderFiles returns what Install writes for entry.
	RenderFiles(entry Entry) []File
	// QuoteArgument returns arg as it appears in the rendered files.
	QuoteArgument(arg string) string
	// ReadFiles returns the installed entry, or nil if there is none.
	ReadFiles(ctx context.Context) ([]File, error)
	// IsActive reports whether the scheduler has loaded the installed entry.
	IsActive(ctx context.Context) bool
	// Install adds the entry or replaces the installed one.
	Install(ctx context.Context, entry Entry) error
	// Remove removes the installed entry.
	Remove(ctx context.Context) error
}

// Names lists the supported schedulers in order of preference. cron is last
// because it does not catch up on a run that was missed while the machine was asleep.
var Names = []string{"launchd", "systemd", "cron"}

// NewSchedulers returns the schedulers of the user with this home directory, in the order of Names.
func NewSchedulers(homeDirectory string) []Scheduler {
	return []Scheduler{launchd{homeDirectory}, systemd{homeDirectory}, cron{}}
}

// Installation is an entry that a scheduler holds.
type Installation struct {
	Scheduler Scheduler
	Files     []File
}

// RunsProgram reports whether the entry refers to the program at path.
func (i Installation) RunsProgram(path string) bool {
	return slices.ContainsFunc(i.Files, func(file File) bool { return strings.Contains(file.Content, i.Scheduler.QuoteArgument(path)) })
}

// FindInstallations returns the entries that schedulers hold, and the errors of those that cannot be read.
func FindInstallations(ctx context.Context, schedulers []Scheduler) (installations []Installation, err error) {
	for _, scheduler := range schedulers {
		files, readErr := scheduler.ReadFiles(ctx)
		if err = errors.Join(err, readErr); len(files) > 0 {
			installations = append(installations, Installation{scheduler, files})
		}
	}
	return installations, err
}

// SelectScheduler returns the first usable scheduler that already holds an entry, or else the first usable one.
func SelectScheduler(ctx context.Context, schedulers []Scheduler) (Scheduler, error) {
	installations, _ := FindInstallations(ctx, schedulers) // Install reports the error of the selected scheduler
	for _, installation := range installations {
		if installation.Scheduler.Probe(ctx) == nil {
			return installation.Scheduler, nil
		}
	}
	var reasons []string
	for _, scheduler := range schedulers {
		err := scheduler.Probe(ctx)
		if err == nil {
			return scheduler, nil
		}
		reasons = append(reasons, err.Error())
	}
	return nil, fmt.Errorf("no scheduler is available: %s", strings.Join(reasons, "; "))
}

// commandError is the failure of a scheduler's command.
type commandError struct {
	commandLine, stderr string
	cause               error
}

func (e *commandError) Unwrap() error { return e.cause }

func (e *commandError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%s: %v: %s", e.commandLine, e.cause, e.stderr), ": ")
}

// runCommand runs a scheduler's command with stdin as its input, and returns its standard output.
func runCommand(ctx context.Context, stdin string, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &stdout, &stderr
	command.Env = append(os.Environ(), "LC_ALL=C") // readCrontab matches an error message
	if err := command.Run(); err != nil {
		return "", &commandError{strings.Join(args, " "), strings.Join(strings.Fields(stderr.String()), " "), err}
	}
	return stdout.String(), nil
}

// readExistingFiles reads those of paths that exist.
func readExistingFiles(paths ...string) ([]File, error) {
	var files []File
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err == nil {
			files = append(files, File{path, string(content)})
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return files, nil
}

func joinArguments(args []string, quote func(string) string, separator string) string {
	quoted := make([]string, len(args))
	for i, arg := range args {
		quoted[i] = quote(arg)
	}
	return strings.Join(quoted, separator)
}
