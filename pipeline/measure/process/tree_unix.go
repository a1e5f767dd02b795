//go:build linux || darwin

package process

import (
	"context"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// signalTimeout is the time that processes get to exit after each signal.
	signalTimeout = 1500 * time.Millisecond
	// trackInterval is the period at which descendants are recorded while the command runs.
	trackInterval = 250 * time.Millisecond
	// exitPollInterval is the period at which signaled processes are checked.
	exitPollInterval = 20 * time.Millisecond
)

// identity distinguishes a process from a later one that reuses its pid.
type identity struct {
	pid       int
	startTime int64
}

// tableEntry is a row of the operating system's process table.
type tableEntry struct {
	identity
	parentPID int
	isZombie  bool
}

// tree is a command and its descendants. A process group does not contain them all:
// clients start hooks and MCP servers in groups and sessions of their own.
type tree struct {
	rootPID int
	members map[identity]bool
}

// startTree starts cmd in a new session, which also denies it the user's terminal.
func startTree(cmd *exec.Cmd) (*tree, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := configureOrphanHandling(cmd.SysProcAttr); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &tree{rootPID: cmd.Process.Pid, members: map[identity]bool{}}, nil
}

// wait blocks until exited is closed or ctx ends, and reports whether ctx ended.
func (t *tree) wait(ctx context.Context, exited <-chan struct{}) bool {
	for {
		select {
		case <-exited:
			return false
		case <-ctx.Done():
			return true
		case <-time.After(trackInterval):
			t.refreshMembers()
		}
	}
}

// terminate sends SIGTERM first, so that the client can run its own cleanup, and then SIGKILL.
func (t *tree) terminate() {
	for _, signal := range []syscall.Signal{unix.SIGTERM, unix.SIGKILL} {
		signaled := map[identity]bool{}
		for deadline := time.Now().Add(signalTimeout); time.Now().Before(deadline); time.Sleep(exitPollInterval) {
			members := t.refreshMembers()
			if len(members) == 0 && unix.Kill(-t.rootPID, 0) != nil {
				return
			}
			for _, member := range members {
				if !signaled[member] {
					signaled[member] = true
					_ = unix.Kill(member.pid, signal) // fails only if the process has exited or changed its user
				}
			}
			if len(members) == 0 { // the process table is unreadable, or only zombies remain
				_ = unix.Kill(-t.rootPID, signal)
			}
		}
	}
}

// refreshMembers records new descendants, reaps adopted zombies and returns the running members.
func (t *tree) refreshMembers() []identity {
	ownPID := os.Getpid()
	ownSession, _ := unix.Getsid(ownPID) // cannot fail for the calling process
	var queue []tableEntry
	children := map[int][]tableEntry{}
	for _, entry := range readProcessTable() {
		session, err := unix.Getsid(entry.pid)
		isAdopted := err == nil && entry.parentPID == ownPID && session != ownSession
		if t.members[entry.identity] || session == t.rootPID || isAdopted {
			queue = append(queue, entry)
		} else {
			children[entry.parentPID] = append(children[entry.parentPID], entry)
		}
	}
	var running []identity
	for index := 0; index < len(queue); index++ {
		entry := queue[index]
		queue = append(queue, children[entry.pid]...)
		t.members[entry.identity] = true
		if !entry.isZombie {
			running = append(running, entry.identity)
		} else if entry.parentPID == ownPID && entry.pid != t.rootPID { // exec.Cmd reaps the root
			_, _ = unix.Wait4(entry.pid, nil, unix.WNOHANG, nil)
		}
	}
	return running
}
