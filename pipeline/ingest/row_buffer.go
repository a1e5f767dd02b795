package ingest

import (
	"cmp"
	"slices"

	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/schema"
)

// rowBuffer holds rows that have not been merged into the lake.
type rowBuffer struct {
	batches  map[batchKey]*schema.Batch
	rowCount int
}

type batchKey struct {
	source string
	table  *schema.Table
}

func newRowBuffer() *rowBuffer { return &rowBuffer{batches: map[batchKey]*schema.Batch{}} }

func (b *rowBuffer) addRow(key batchKey, row schema.Row) {
	batch := b.batches[key]
	if batch == nil {
		batch = schema.NewBatch(key.table)
		b.batches[key] = batch
	}
	if batch.Add(row) {
		b.rowCount++
	}
}

// split divides the rows into those to merge now and at most maxDeferredRows that stay in memory.
// The smallest partitions are deferred: a run never appends to a file that it wrote, so a rare
// table would otherwise get one small file per batch.
//
// No row of a source with retractions is deferred, because a retraction and its
// replacement must be committed together.
func (b *rowBuffer) split(maxDeferredRows int) (ready, deferred *rowBuffer) {
	type partition struct {
		key  batchKey
		rows []schema.Row
	}
	var partitions []partition
	for key, batch := range b.batches {
		for _, rows := range lake.GroupByMonth(key.table, batch.Rows) {
			partitions = append(partitions, partition{key, rows})
		}
	}
	slices.SortFunc(partitions, func(a, b partition) int { return cmp.Compare(len(a.rows), len(b.rows)) })
	ready, deferred = newRowBuffer(), newRowBuffer()
	for _, p := range partitions {
		target := ready
		hasRetractions := b.batches[batchKey{p.key.source, schema.Retractions}] != nil
		if !hasRetractions && len(p.rows) < lake.AppendRowThreshold && deferred.rowCount+len(p.rows) <= maxDeferredRows {
			target = deferred
		}
		for _, row := range p.rows {
			target.addRow(p.key, row)
		}
	}
	return ready, deferred
}
