package ingest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/pipeline/project"
	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/schema"
)

const (
	// A worker flushes its rows to the publisher at the end of an input, or when it has flushRowCount.
	flushRowCount = 2048
	// Within an input it retains the newest rows, which the next lines may update. If a tool
	// call were merged into the lake before its result, its file would be written twice.
	retainedRowCount = 64
	// Most repeated observations of a row follow within lookBackRows, and are merged without an allocation.
	lookBackRows = 6

	idleThreshold = 7 * 24 * time.Hour
)

// tableRow is a row and its table.
type tableRow struct {
	table *schema.Table
	schema.Row
	startsRecord bool // whether the previous row came from another line or record
}

// worker reads one input after another. It is the source.Receiver of its sink.
type worker struct {
	publisher *publisher
	options   Options
	sink      *source.Sink
	stopRun   func()
	observer  repositoryObserver

	job        *job
	rows       []tableRow
	bytesRead  int64
	lastRecord schema.RecordContext // of the last of rows
}

func newWorker(p *publisher, options Options, stopRun func()) *worker {
	w := &worker{publisher: p, options: options, stopRun: stopRun}
	w.observer.repositories = map[string]*project.Repository{}
	w.sink = source.NewSink(w, source.BufferBytes)
	return w
}

func (w *worker) readInput(ctx context.Context, j *job) {
	w.job, w.bytesRead, w.sink.NeedsReread = j, 0, false
	w.sink.IsIdle = w.options.Now().Sub(j.ModTime) > idleThreshold
	w.sink.RecordContext = schema.RecordContext{Host: w.options.Host, File: j.Path, Parser: j.adapter.Describe().Version}
	w.observer.startInput(j.adapter.Describe().Name)
	checkpoint, err := w.readWithRecover(ctx)

	var cursor *lake.Cursor
	switch {
	case err == nil:
		cursor = &lake.Cursor{StatHash: j.cursor.StatHash, ParserHash: j.cursor.ParserHash, Checkpoint: checkpoint}
		if w.sink.NeedsReread {
			cursor.StatHash = 0 // so that the next run finds the input changed
		}
		w.publisher.summary.recordFileRead(j.adapter.Describe().Name, w.bytesRead)
	case ctx.Err() != nil, errors.Is(err, fs.ErrNotExist) && isDeleted(j.Path): // interrupted, or deleted since it was listed
	default:
		w.publisher.summary.recordFailure(j.adapter.Describe().Name, source.NewPathError(j.Path, err))
	}
	w.flushRows(len(w.rows), cursor) // the rows before a failure are valid
	if w.options.Progress != nil {
		w.options.Progress.Advance(max(0, j.Size-w.bytesRead))
	}
}

func isDeleted(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// readWithRecover converts a parser's panic into an error, so that the other inputs are still read.
func (w *worker) readWithRecover(ctx context.Context) (checkpoint []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("line %d: a bug in tokenlake: %v", w.sink.Line, cause)
		}
	}()
	return w.job.Read(ctx, w.job.File, w.job.cursor.Checkpoint, w.sink)
}

func (w *worker) AddRow(table *schema.Table, row schema.Row) {
	w.observer.observeRow(table, row, w.sink)
	id := row.ID()
	for i := len(w.rows) - 1; i >= max(0, len(w.rows)-lookBackRows); i-- {
		if recent := &w.rows[i]; recent.table == table && recent.ID() == id {
			table.Merge(recent.Row, row)
			return
		}
	}
	startsRecord := w.sink.RecordContext != w.lastRecord
	w.lastRecord = w.sink.RecordContext
	if startsRecord && len(w.rows) >= flushRowCount {
		// The rows of one record stay together, because they may be retractions and their replacements.
		count := len(w.rows) - retainedRowCount
		for count < len(w.rows) && !w.rows[count].startsRecord {
			count++
		}
		w.flushRows(count, nil)
	}
	w.rows = append(w.rows, tableRow{table, table.Clone(row), startsRecord})
}

func (w *worker) flushRows(n int, cursor *lake.Cursor) {
	if !w.publisher.addRows(w.job.getKey(), w.rows[:n], cursor) {
		w.stopRun()
	}
	w.rows = slices.Delete(w.rows, 0, n)
}

func (w *worker) AddSkip(file string, line int64, reason string) {
	w.publisher.summary.recordSkip(w.job.adapter.Describe().Name, Skip{file, line, reason})
}

func (w *worker) AddBytesRead(n int64) {
	w.bytesRead += n
	if w.options.Progress != nil {
		w.options.Progress.Advance(n)
	}
}
