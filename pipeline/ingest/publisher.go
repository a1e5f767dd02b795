package ingest

import (
	"sync"

	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/schema"
)

// defaultBatchRows bounds memory. Each batch creates files that every query must open, so it should not be smaller.
const defaultBatchRows = 48_000

// publisher collects the workers' rows and merges them into the lake. One buffer
// fills while the previous one is merged, and there is never a third, which bounds memory.
type publisher struct {
	lake      *lake.Writer
	summary   *Summary
	batchRows int

	mutex   sync.Mutex
	buffer  *rowBuffer
	cursors lake.Cursors
	// mergeResult holds the result of the previous buffer's merge, once that has finished.
	mergeResult chan error
}

func newPublisher(w *lake.Writer, cursors lake.Cursors, summary *Summary, batchRows int) *publisher {
	p := &publisher{lake: w, summary: summary, batchRows: batchRows, buffer: newRowBuffer(), cursors: cursors, mergeResult: make(chan error, 1)}
	p.mergeResult <- nil
	return p
}

// addRows takes ownership of rows of an input. cursor is nil unless they are its last.
// It returns false once a merge has failed.
func (p *publisher) addRows(input lake.InputKey, rows []tableRow, cursor *lake.Cursor) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, row := range rows {
		p.buffer.addRow(batchKey{input.Source, row.table}, row.Row)
	}
	if cursor != nil {
		p.cursors[input] = *cursor
	}
	if p.buffer.rowCount < p.batchRows {
		return true
	}
	if err := <-p.mergeResult; err != nil {
		p.mergeResult <- err // so that finish returns it and does not save the cursors
		return false
	}
	var ready *rowBuffer
	ready, p.buffer = p.buffer.split(p.batchRows / 3)
	go func() { p.mergeResult <- p.mergeBuffer(ready) }()
	return true
}

// finish merges the remaining rows and saves the cursors. No worker may be running.
func (p *publisher) finish() error {
	if err := <-p.mergeResult; err != nil {
		return err
	}
	if err := p.mergeBuffer(p.buffer); err != nil {
		return err
	}
	return p.lake.SaveCursors(p.cursors) // last, so that a crash causes a re-read and loses no row
}

func (p *publisher) mergeBuffer(buffer *rowBuffer) error {
	var batches []lake.Batch
	for key, batch := range buffer.batches {
		batches = append(batches, lake.Batch{Source: key.source, Batch: batch})
	}
	changes, err := p.lake.Merge(batches...)
	if err != nil {
		return err
	}
	for i, batch := range batches {
		if batch.Table != schema.Retractions {
			p.summary.recordMerge(batch.Source, batch.Batch, changes[i])
		}
	}
	return nil
}
