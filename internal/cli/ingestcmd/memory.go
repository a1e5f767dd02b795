package ingestcmd

import (
	"os"
	"runtime"
	"runtime/debug"
)

const (
	// initialGCPercent defers the first collection until the heap has 64 MiB, which a nightly
	// run does not reach. Collections would add about 15% to that run's CPU time.
	initialGCPercent = 1600
	gcPercent        = 300
	// memoryLimitBytes bounds the garbage that gcPercent allows beside full batches or a very long line.
	memoryLimitBytes = 192 << 20
)

// configureGC sets the garbage collector's target and soft memory limit, unless $GOGC or $GOMEMLIMIT is set.
func configureGC() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(memoryLimitBytes)
		debug.SetGCPercent(initialGCPercent)
		// The object is unreachable, so its cleanup runs after the first collection.
		runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, gcPercent)
	}
}
