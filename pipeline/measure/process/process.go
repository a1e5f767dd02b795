// Package process runs a command and terminates every process that the command starts.
package process

import (
	"context"
	"os/exec"
	"time"
)

const (
	maxOutputBytes = 1 << 20
	// pipeTimeout limits the wait for output from descendants after the command has exited.
	pipeTimeout = 100 * time.Millisecond
)

// Result describes a finished command.
type Result struct {
	Output   string // the first maxOutputBytes of stdout and stderr
	Canceled bool   // the context ended before the command exited
	ExitCode int    // -1 if a signal ended the command
}

// Run runs cmd until it exits or ctx ends, and then terminates it and all its descendants.
// The error is non-nil only if cmd could not start. Calls must not overlap, because an
// orphaned process cannot be attributed to one of several commands.
func Run(ctx context.Context, cmd *exec.Cmd) (Result, error) {
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	var output limitedBuffer
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &output, &output, pipeTimeout
	tree, err := startTree(cmd)
	if err != nil {
		return Result{}, err
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // cmd.ProcessState holds the outcome
		close(exited)
	}()
	canceled := tree.wait(ctx, exited)
	tree.terminate()
	<-exited
	return Result{Output: string(output), Canceled: canceled, ExitCode: cmd.ProcessState.ExitCode()}, nil
}

// limitedBuffer discards everything after its first maxOutputBytes.
type limitedBuffer []byte

func (b *limitedBuffer) Write(data []byte) (int, error) {
	*b = append(*b, data[:min(len(data), maxOutputBytes-len(*b))]...)
	return len(data), nil
}
