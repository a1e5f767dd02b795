package ingest

import (
	"github.com/tokenlake/tokenlake/pipeline/freshness"
	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/schema"
)

// maxTrackedSkips bounds the memory of yieldCounter.skippedLines.
const maxTrackedSkips = 50_000

// yieldCounter accumulates the freshness.Yield of one source during a run.
type yieldCounter struct {
	freshness.Yield
	descriptor source.Descriptor
	// skippedLines identifies partial calls: an adapter can add a call's valid fields and still report its line as skipped.
	skippedLines map[lineLocation]bool
}

type lineLocation struct {
	file string
	line schema.Opt[int64]
}

func newYieldCounter(descriptor source.Descriptor) *yieldCounter {
	return &yieldCounter{descriptor: descriptor, skippedLines: map[lineLocation]bool{}}
}

func (c *yieldCounter) addSkip(skip Skip) {
	if len(c.skippedLines) < maxTrackedSkips {
		c.skippedLines[lineLocation{skip.File, schema.Some(skip.Line)}] = true
	}
}

// addBatch counts a merged batch, of whose rows callCount are calls.
func (c *yieldCounter) addBatch(batch *schema.Batch, callCount int, changes lake.Changes) {
	dataRowCount := callCount
	switch {
	case batch.Table == schema.SkippedRecords:
		c.NewSkippedLineCount += changes.Added
	case !c.descriptor.HasModelCalls:
		dataRowCount = len(batch.Rows)
	case batch.Table == schema.UsageEvents && len(c.skippedLines) > 0:
		for _, row := range batch.Rows {
			if call := batch.Table.Record(row).(*schema.UsageEvent); c.skippedLines[lineLocation{call.File, call.Line}] {
				dataRowCount--
			}
		}
	}
	c.DataRowCount += dataRowCount
	c.ChangedRowCount += min(dataRowCount, changes.Added+changes.Updated)
}
