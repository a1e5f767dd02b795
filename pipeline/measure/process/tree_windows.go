package process

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"unsafe"

	"golang.org/x/sys/windows"
)

// tree is a job object that holds a command and its descendants.
// Windows terminates them when the handle is closed, also if this process is killed.
type tree struct{ job windows.Handle }

func startTree(cmd *exec.Cmd) (*tree, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, fmt.Errorf("create a job object: %w", err)
	}
	t := &tree{job}
	if err := t.start(cmd); err != nil {
		t.terminate()
		return nil, err
	}
	return t, nil
}

func (t *tree) start(cmd *exec.Cmd) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err := windows.SetInformationJobObject(t.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return fmt.Errorf("configure the job object: %w", err)
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	var assignErr error
	err = cmd.Process.WithHandle(func(handle uintptr) { assignErr = windows.AssignProcessToJobObject(t.job, windows.Handle(handle)) })
	if err = errors.Join(err, assignErr); err != nil {
		return errors.Join(fmt.Errorf("assign the process to the job object: %w", err), cmd.Process.Kill(), cmd.Wait())
	}
	return nil
}

// wait blocks until exited is closed or ctx ends, and reports whether ctx ended.
func (*tree) wait(ctx context.Context, exited <-chan struct{}) bool {
	select {
	case <-exited:
		return false
	case <-ctx.Done():
		return true
	}
}

func (t *tree) terminate() { _ = windows.CloseHandle(t.job) }
