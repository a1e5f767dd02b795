package process

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// configureOrphanHandling makes this process the parent of orphaned descendants,
// and has the kernel send SIGTERM to the command if this process is killed.
func configureOrphanHandling(attributes *syscall.SysProcAttr) error {
	attributes.Pdeathsig = unix.SIGTERM
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("prctl PR_SET_CHILD_SUBREAPER: %w", err)
	}
	return nil
}

// readProcessTable parses /proc/PID/stat; see proc_pid_stat(5). It skips unreadable entries.
func readProcessTable() []tableEntry {
	const stateField, parentField, startTimeField = 0, 1, 19 // indexes after the command name
	directories, _ := os.ReadDir("/proc")
	var table []tableEntry
	for _, directory := range directories {
		pid, err := strconv.Atoi(directory.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + directory.Name() + "/stat")
		fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
		if len(fields) <= startTimeField {
			continue
		}
		parentPID, _ := strconv.Atoi(fields[parentField])
		startTime, _ := strconv.ParseInt(fields[startTimeField], 10, 64)
		table = append(table, tableEntry{identity{pid, startTime}, parentPID, fields[stateField] == "Z"})
	}
	return table
}
