// Package ingest reads what is new in every source and merges it into the lake.
package ingest

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/freshness"
	"github.com/tokenlake/tokenlake/pipeline/lake"
)

// Options configures a run.
type Options struct {
	DiscoveryOptions
	Host     string
	Now      func() time.Time
	Progress Progress // may be nil
	// IsUnattended makes the run return Summary.Alerts, and record that they were reported.
	IsUnattended bool
	// BatchRows is the number of rows buffered before they are published; 0 selects the default.
	BatchRows int
}

// Progress receives the progress of a run. Its methods are called from several goroutines.
type Progress interface {
	Start(totalBytes int64)
	Advance(byteCount int64)
}

// maxWorkers limits concurrent readers. Additional ones would block on the single publisher and only use memory.
const maxWorkers = 8

// Run ingests everything new. If ctx is canceled, it publishes what it has read, and
// returns the summary with ctx's error.
func Run(ctx context.Context, w *lake.Writer, options Options) (*Summary, error) {
	state, stateErr := freshness.Load(w.Lake)
	if stateErr != nil && !errors.Is(stateErr, freshness.ErrInvalidState) {
		return nil, stateErr
	}
	RememberRoots(options.DiscoveryOptions, state)
	var results []DiscoveryResult
	var discovery sync.WaitGroup
	discovery.Go(func() { results = Discover(options.DiscoveryOptions, state) })
	cursors := w.LoadCursors()
	discovery.Wait()
	summary := newSummary(results, options.Host)
	if stateErr != nil {
		summary.Failures = append(summary.Failures, Failure{File: w.Dir, Reason: stateErr.Error() + ", so the remembered paths were reset"})
	}
	if jobs := planJobs(results, cursors); len(jobs) > 0 {
		pruneCursors(cursors, results)
		var totalBytes int64
		for _, j := range jobs {
			totalBytes += j.Size
		}
		if options.Progress != nil {
			options.Progress.Start(totalBytes)
		}
		p := newPublisher(w, cursors, summary, cmp.Or(options.BatchRows, defaultBatchRows))
		readInputs(ctx, jobs, p, options)
		if err := p.finish(); err != nil {
			return summary, err
		}
	}
	if err := ctx.Err(); err != nil {
		return summary, err
	}
	var err error
	if summary.MissingFiles, err = w.ResolveLosses(); err != nil {
		return summary, err
	}
	if err := w.AppendRuns(summary.finalizeRuns(options.Now())); err != nil {
		return summary, err
	}
	summary.updateFreshness(state, options)
	return summary, state.Save(w)
}

// readInputs stops early if a write to the lake fails; p.finish returns that error.
// A failure to read an input is recorded in the summary.
func readInputs(ctx context.Context, jobs []*job, p *publisher, options Options) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var nextIndex atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), maxWorkers, len(jobs)) {
		workers.Go(func() {
			w := newWorker(p, options, stop)
			for i := nextIndex.Add(1) - 1; i < int64(len(jobs)) && ctx.Err() == nil; i = nextIndex.Add(1) - 1 {
				w.readInput(ctx, jobs[i])
			}
		})
	}
	workers.Wait()
}
