package freshness

import (
	"slices"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/calendar"
	"github.com/tokenlake/tokenlake/pipeline/source"
)

// RootObservation is what one ingest found at a root.
type RootObservation struct {
	source.Root
	Exists      bool
	NewestLogAt time.Time // zero if the root has no logs
	ByteCount   int64
}

// ObserveIngest records the roots that an ingest searched for one source, and what it obtained from them.
func (s *State) ObserveIngest(descriptor source.Descriptor, roots []RootObservation, yield Yield, now time.Time) {
	sizeChange := s.updateRoots(descriptor.Name, roots, now)
	if yield.ChangedRowCount > 0 {
		s.Stalls = slices.DeleteFunc(s.Stalls, func(stall *Stall) bool { return stall.Source == descriptor.Name })
		return
	}
	// Unchanged rows are harmless if they come from a copied log, or from one that was read again without having grown.
	isGrownLogReread := 0 < sizeChange && sizeChange < yield.ByteCount
	if yield.DataRowCount > 0 && !isGrownLogReread {
		return
	}
	// Reading a database or a rewritten file fetches old bytes too, so the change in size is the better
	// measure of growth. It is unusable when it is negative, after the agent has deleted old logs.
	growthBytes := yield.ByteCount
	if sizeChange >= 0 {
		growthBytes = min(growthBytes, sizeChange)
	}
	if yield.NewSkippedLineCount > 0 || growthBytes > 0 && descriptor.HasModelCalls {
		s.extendStall(descriptor.Name, growthBytes, yield.NewSkippedLineCount, now)
	}
}

// updateRoots returns the change in the total size of the logs. It drops a missing root when its logs appear to have moved to a new one.
func (s *State) updateRoots(sourceName string, observations []RootObservation, now time.Time) (sizeChange int64) {
	var newestMovedLogAt time.Time
	for _, observation := range observations {
		root := s.FindRoot(sourceName, observation.Path)
		hadLogs := root != nil && !root.NewestLogAt.IsZero()
		if !observation.NewestLogAt.IsZero() {
			root = s.findOrAddRoot(sourceName, observation.Root)
			root.NewestLogAt = observation.NewestLogAt.UTC().Truncate(time.Second)
			sizeChange, root.ByteCount = sizeChange+observation.ByteCount-root.ByteCount, observation.ByteCount
			if !hadLogs && root.NewestLogAt.After(newestMovedLogAt) {
				newestMovedLogAt = root.NewestLogAt
			}
		}
		switch {
		case !hadLogs:
		case observation.Exists: // an empty root is normal, because agents delete old logs
			root.MissingSince, root.AlertedAt = time.Time{}, time.Time{}
		case root.MissingSince.IsZero():
			root.MissingSince = now
		}
	}
	s.Roots = slices.DeleteFunc(s.Roots, func(root *Root) bool {
		return root.Source == sourceName && !root.MissingSince.IsZero() && !root.NewestLogAt.After(newestMovedLogAt)
	})
	return sizeChange
}

// Yield is what one ingest obtained from a source. Its data rows are the source's
// calls, or all of its rows if it does not log calls.
type Yield struct {
	ByteCount       int64 // bytes read
	DataRowCount    int   // including rows that the lake already had
	ChangedRowCount int   // data rows that were added or updated
	// NewSkippedLineCount excludes the lines that an earlier ingest had skipped.
	NewSkippedLineCount int
}

func (s *State) extendStall(sourceName string, growthBytes int64, skippedLineCount int, now time.Time) {
	index := slices.IndexFunc(s.Stalls, func(stall *Stall) bool { return stall.Source == sourceName })
	if index < 0 {
		index, s.Stalls = len(s.Stalls), append(s.Stalls, &Stall{Source: sourceName, StartedAt: now})
	}
	stall := s.Stalls[index]
	if calendar.NewDate(stall.UpdatedAt) != calendar.NewDate(now) {
		stall.DayCount++
	}
	stall.UpdatedAt = now
	stall.ByteCount += growthBytes
	stall.SkippedLineCount += skippedLineCount
}
