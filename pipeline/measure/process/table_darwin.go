package process

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// configureOrphanHandling does nothing: macOS has no subreaper, so an orphan
// is found only by its session or by an earlier call of tree.refreshMembers.
func configureOrphanHandling(*syscall.SysProcAttr) error { return nil }

// readProcessTable returns nil if the table is unreadable.
func readProcessTable() []tableEntry {
	const zombieState = 5 // SZOMB in sys/proc.h
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	var table []tableEntry
	for _, p := range processes {
		id := identity{int(p.Proc.P_pid), p.Proc.P_starttime.Nano()}
		table = append(table, tableEntry{id, int(p.Eproc.Ppid), p.Proc.P_stat == zombieState})
	}
	return table
}
