package ingest

import (
	"cmp"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/freshness"
	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/schema"
)

// maxListedSkips limits Summary.Skips. The table skipped_records has every skipped line.
const maxListedSkips = 20

// Summary is the result of a run.
type Summary struct {
	Sources  []*lake.Run `json:"sources"` // those that have files
	Skips    []Skip      `json:"skipped"` // at most maxListedSkips
	Failures []Failure   `json:"failed"`
	// MissingFiles are the files that the lake has lost, and whose rows the logs did not restore.
	MissingFiles []string `json:"missing_lake_files,omitempty"`
	// SourceWarnings are the lake's current warnings about sources, including those of earlier runs.
	SourceWarnings []freshness.Warning `json:"source_warnings,omitempty"`
	// Alerts are those of SourceWarnings that an unattended run must print.
	Alerts    []freshness.Warning `json:"-"`
	Discovery []DiscoveryResult   `json:"-"`

	mu     sync.Mutex
	yields map[string]*yieldCounter
}

// Skip is an invalid line or record.
type Skip struct {
	File   string `json:"file"`
	Line   int64  `json:"line"`
	Reason string `json:"reason"`
}

// Failure is a file or directory that could not be read.
type Failure struct {
	Source string `json:"source"`
	File   string `json:"file"`
	Reason string `json:"reason"`
}

func newSummary(results []DiscoveryResult, host string) *Summary {
	s := &Summary{Skips: []Skip{}, Failures: []Failure{}, Discovery: results, yields: map[string]*yieldCounter{}}
	for _, result := range results {
		run := &lake.Run{Source: result.Adapter.Describe().Name, Host: host}
		s.Sources = append(s.Sources, run)
		s.yields[run.Source] = newYieldCounter(result.Adapter.Describe())
		for _, input := range result.Inputs {
			if !input.ModTime.IsZero() { // an input can represent a missing file
				run.Files++
			}
		}
		for _, failure := range result.Failures {
			s.recordFailure(run.Source, failure)
		}
	}
	return s
}

// HasWarnings reports whether the run has a failure, a missing lake file or an alert.
func (s *Summary) HasWarnings() bool { return len(s.Failures)+len(s.MissingFiles)+len(s.Alerts) > 0 }

func (s *Summary) updateRun(sourceName string, change func(*lake.Run)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(s.Sources[slices.IndexFunc(s.Sources, func(run *lake.Run) bool { return run.Source == sourceName })])
}

func (s *Summary) recordFileRead(sourceName string, bytes int64) {
	s.updateRun(sourceName, func(run *lake.Run) {
		run.FilesRead = min(run.FilesRead+1, run.Files)
		run.BytesRead += bytes
		s.yields[sourceName].ByteCount += bytes
	})
}

func (s *Summary) recordFailure(sourceName string, failure *fs.PathError) {
	s.updateRun(sourceName, func(run *lake.Run) {
		run.FilesFailed++
		s.Failures = append(s.Failures, Failure{sourceName, failure.Path, failure.Err.Error()})
	})
}

func (s *Summary) recordSkip(sourceName string, skip Skip) {
	s.updateRun(sourceName, func(run *lake.Run) {
		run.LinesSkipped++
		s.yields[sourceName].addSkip(skip)
		if len(s.Skips) < maxListedSkips {
			s.Skips = append(s.Skips, skip)
		}
	})
}

func (s *Summary) recordMerge(sourceName string, batch *schema.Batch, changes lake.Changes) {
	s.updateRun(sourceName, func(run *lake.Run) {
		callCount := 0
		switch batch.Table {
		case schema.UsageEvents:
			callCount = len(batch.Rows)
			run.CallsAdded += changes.Added
		case schema.ClientTotals:
			callCount = countLedgerRows(batch)
		}
		s.yields[sourceName].addBatch(batch, callCount, changes)
		if batch.Table != schema.SkippedRecords {
			run.CallsSeen += callCount
			run.RowsAdded += changes.Added
			run.RowsUpdated += changes.Updated
		}
	})
}

// updateFreshness applies the run to state, and sets s.SourceWarnings and s.Alerts.
func (s *Summary) updateFreshness(state *freshness.State, options Options) {
	now := options.Now().UTC().Truncate(time.Second)
	for _, result := range s.Discovery {
		descriptor := result.Adapter.Describe()
		state.ObserveIngest(descriptor, result.listObservations(options.Paths[descriptor.Name]), s.yields[descriptor.Name].Yield, now)
	}
	s.SourceWarnings = state.ListWarnings(now.Local())
	if options.IsUnattended {
		s.Alerts = state.TakeAlerts(now.Local())
	}
}

// countLedgerRows counts the totals that come from a ledger, which may be all that a client keeps of its calls.
func countLedgerRows(totals *schema.Batch) (count int) {
	for _, row := range totals.Rows {
		if totals.Table.Record(row).(*schema.ClientTotal).LedgerWrittenAt != 0 {
			count++
		}
	}
	return count
}

// finalizeRuns sorts the summary, drops the sources without files, and returns the entries for the run log.
func (s *Summary) finalizeRuns(now time.Time) []lake.Run {
	s.Sources = slices.DeleteFunc(s.Sources, func(run *lake.Run) bool { return run.Files+run.FilesFailed == 0 })
	slices.SortFunc(s.Failures, func(a, b Failure) int { return cmp.Compare(a.File, b.File) })
	slices.SortFunc(s.Skips, func(a, b Skip) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	var runs []lake.Run
	for _, run := range s.Sources {
		if i := slices.IndexFunc(s.Failures, func(f Failure) bool { return f.Source == run.Source }); i >= 0 {
			run.FirstFailure = s.Failures[i].File + ": " + s.Failures[i].Reason
		}
		run.FinishedAt = now.UTC().Truncate(time.Second)
		runs = append(runs, *run)
	}
	return runs
}
