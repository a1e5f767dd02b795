// Package cli holds what the ingest and report programs share: execution of a
// cobra command tree, exit codes, common flags and terminal output.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/tokenlake/tokenlake/pipeline/render"
)

// Version is set by the release build. If it is empty, --version prints the module version.
var Version string

// Streams are a program's standard streams. Data goes to Out, and diagnostics go to Err.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// Environment is what a command receives from outside its command line.
type Environment struct {
	Streams
	Now func() time.Time
}

// Program is an executable.
type Program struct {
	Name string
	// NewCommand builds the command tree for one execution.
	NewCommand func(Environment) *cobra.Command

	now func() time.Time
}

// WithClock returns a copy of p that reads the time from now, and ignores $TOKENLAKE_NOW.
func (p Program) WithClock(now func() time.Time) Program {
	p.now = now
	return p
}

// Main executes the program with the process's arguments and streams, and exits.
func (p Program) Main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // restores the default handler, so that a second signal terminates the process
	os.Exit(p.Execute(ctx, os.Args[1:], Streams{os.Stdin, os.Stdout, os.Stderr}))
}

// Execute runs the program and returns its exit code. It writes any error to streams.Err as one line.
func (p Program) Execute(ctx context.Context, args []string, streams Streams) int {
	commandPath, err := p.run(ctx, args, streams)
	_, isUsageError := errors.AsType[usageError](err)
	switch {
	case err == nil:
		return ExitSuccess
	case errors.Is(err, ErrCompletedWithWarnings):
		return ExitWarnings
	case isUsageError:
		fmt.Fprintf(streams.Err, "%s: %s (see %s --help)\n", p.Name, render.Printable(err.Error()), commandPath)
		return ExitUsage
	case ctx.Err() != nil:
		fmt.Fprintf(streams.Err, "%s: interrupted\n", p.Name)
		return ExitFailure
	default:
		fmt.Fprintf(streams.Err, "%s: %s\n", p.Name, render.Printable(err.Error()))
		return ExitFailure
	}
}

// errSkipCommand stops cobra before it runs the command, when --version or --completion is set.
var errSkipCommand = errors.New("skip command")

// run returns the path of the selected command, such as "report usage", and the command's error.
func (p Program) run(ctx context.Context, args []string, streams Streams) (commandPath string, err error) {
	if p.now == nil {
		if p.now, err = NewClockFromEnv(); err != nil {
			return p.Name, err
		}
	}
	root := p.NewCommand(Environment{streams, p.now})
	var shell string
	flags := root.PersistentFlags()
	isDebug := flags.Bool("debug", false, "log what the program does, and why, to stderr")
	showVersion := flags.Bool("version", false, "show the version")
	flags.Var(&choiceValue{&shell, shells}, "completion", "print the completion script for this `SHELL`: bash, zsh or fish")
	flags.BoolP("help", "h", false, "show this help")

	isValidated := false
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		if *showVersion || shell != "" {
			return errSkipCommand
		}
		if *isDebug {
			slog.SetDefault(slog.New(slog.NewTextHandler(streams.Err, &slog.HandlerOptions{Level: slog.LevelDebug})))
		}
		err := cmp.Or(command.ValidateRequiredFlags(), command.ValidateFlagGroups())
		isValidated = err == nil
		return err
	}
	configureRoot(root, streams)
	root.SetArgs(moveSubcommandFirst(root, args))
	command, err := root.ExecuteContextC(ctx)
	switch {
	case *showVersion:
		_, err = fmt.Fprintf(streams.Out, "tokenlake %s %s\n", p.Name, GetVersion())
	case shell != "":
		err = writeCompletionScript(root, shell, streams.Out)
	case err != nil && !isValidated:
		err = usageError{err}
	}
	return command.CommandPath(), err
}

// GetVersion returns the version that --version prints.
func GetVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(Version, info.Main.Version)
	}
	return Version
}

// NewClockFromEnv returns time.Now, or a clock that is fixed at $TOKENLAKE_NOW if that is set.
func NewClockFromEnv() (func() time.Time, error) {
	text := os.Getenv("TOKENLAKE_NOW")
	if text == "" {
		return time.Now, nil
	}
	now, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return nil, NewUsageError("TOKENLAKE_NOW is %q: expected a timestamp such as 2026-12-28T09:00:00Z", text)
	}
	return func() time.Time { return now }, nil
}
