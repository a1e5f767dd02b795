package cli

import (
	"errors"
	"fmt"
)

// The exit codes of both programs.
const (
	ExitSuccess  = 0
	ExitFailure  = 1
	ExitUsage    = 2
	ExitWarnings = 3
)

// ErrCompletedWithWarnings is returned by a command that completed and has already printed
// its warnings. The program exits with ExitWarnings and prints nothing more.
var ErrCompletedWithWarnings = errors.New("completed with warnings")

type usageError struct{ error }

// NewUsageError returns an error about the command line, for which the program exits with ExitUsage.
func NewUsageError(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }
