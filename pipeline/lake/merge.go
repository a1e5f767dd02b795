package lake

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tokenlake/tokenlake/schema"
)

const (
	// AppendRowThreshold is the row count below which a month's last file takes the new
	// rows of a later run. Appending rewrites the file, so this bounds a nightly run's work.
	AppendRowThreshold = 4096
	// maxFileRows bounds the memory that updating one row takes.
	maxFileRows = 100_000
)

// ErrExportedCopy indicates an attempt to merge a call with its exported copy. The
// pseudonyms could replace the real names, and rows that an export rekeys would count twice.
var ErrExportedCopy = errors.New("a call and its exported copy cannot be in one lake: " +
	"keep imported exports in a lake of their own, and pass another --lake for your logs")

// Batch is rows of one table from one source.
type Batch struct {
	Source string
	*schema.Batch
}

// Changes counts the rows that the merge of one Batch added and updated.
type Changes struct {
	Added   int
	Updated int
}

// Merge atomically merges batches into the lake and returns the changes of each. A stored key is
// updated in its file, a new key is added to its month, and a retracted key is removed or skipped.
// No two batches may have the same table and source.
func (w *Writer) Merge(batches ...Batch) ([]Changes, error) {
	changes := make([]Changes, len(batches))
	return changes, w.runTransaction(func(tx *transaction) (err error) {
		for i, batch := range batches {
			if batch.Table == schema.Retractions {
				if changes[i], err = tx.mergeBatch(batch); err != nil {
					return err
				}
			}
		}
		merges := newWorkerGroup()
		for i, batch := range batches {
			if batch.Table != schema.Retractions {
				merges.Go(func() (err error) {
					changes[i], err = tx.mergeBatch(batch)
					return err
				})
			}
		}
		return merges.Wait()
	})
}

// newWorkerGroup allows two tasks per core, because a task waits for the disk when it syncs a file.
func newWorkerGroup() *errgroup.Group {
	group := &errgroup.Group{}
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	return group
}

// mergeBatch stages the merge of batch. A transaction must merge its retractions before any other rows.
func (tx *transaction) mergeBatch(batch Batch) (Changes, error) {
	m := tx.newMerge(batch)
	m.findAppendableFiles()
	if err := m.updateStoredRows(batch.Source); err != nil {
		return Changes{}, err
	}
	err := m.addNewRows()
	return m.changes, err
}

// merge is the state of merging one batch.
type merge struct {
	tx    *transaction
	batch Batch
	keys  *keySet
	// isHandled is true at the index of each row of batch whose key is stored or retracted.
	isHandled []bool
	// lastSequences has the highest sequence number of each month's files.
	lastSequences map[string]int
	appendable    map[string]*appendableFile // by month
	changes       Changes
}

// appendableFile is a month's last file, if it takes new rows. Its updates are staged together with them.
type appendableFile struct {
	File
	rows      []schema.Row // nil until read
	isUpdated bool
}

func (tx *transaction) newMerge(batch Batch) *merge {
	return &merge{
		tx: tx, batch: batch, keys: newKeySet(newKeyIndex(batch.Rows)), isHandled: make([]bool, len(batch.Rows)),
		lastSequences: map[string]int{}, appendable: map[string]*appendableFile{},
	}
}

// findAppendableFiles excludes the files to which this Writer has added rows, so that it encodes each new row once.
func (m *merge) findAppendableFiles() {
	for _, file := range m.tx.listFiles(m.batch.Table, m.batch.Source) {
		if sequence := m.tx.w.parseSequence(file); sequence > m.lastSequences[file.Month] {
			m.lastSequences[file.Month] = sequence
			delete(m.appendable, file.Month)
			_, hasNewRows := m.tx.w.filesWithNewRows.Load(file)
			if entry, _ := m.tx.getVersion(file); entry.RowCount < AppendRowThreshold && !hasNewRows {
				m.appendable[file.Month] = &appendableFile{File: file}
			}
		}
	}
}

// updateStoredRows applies the batch to the listed files of source, and sets isHandled.
func (m *merge) updateStoredRows(source string) error {
	var err error
	if m.batch.Table == schema.Retractions {
		err = m.removeRetractedRows()
	} else {
		err = m.skipRetractedKeys()
	}
	if err != nil {
		return err
	}
	return m.tx.visitFilesWithKeys(m.batch.Table, source, m.keys, func(file File, rows []schema.Row) error {
		isUpdated, err := m.updateRows(rows)
		if err != nil {
			return fmt.Errorf("%s: %w", m.tx.w.Path(file), err)
		}
		if last := m.appendable[file.Month]; last != nil && last.File == file {
			last.rows, last.isUpdated = rows, isUpdated
		} else if isUpdated {
			return m.tx.stageRows(file, rows)
		}
		return nil
	})
}

func (m *merge) updateRows(rows []schema.Row) (isUpdated bool, err error) {
	for _, row := range rows {
		index, found := m.batch.Find(row.ID())
		if !found {
			continue
		}
		if m.batch.Table == schema.UsageEvents && isExportedCall(row) != isExportedCall(m.batch.Rows[index]) {
			return false, ErrExportedCopy
		}
		m.isHandled[index] = true
		if m.batch.Table.Merge(row, m.batch.Rows[index]) {
			m.changes.Updated++
			isUpdated = true
		}
	}
	return isUpdated, nil
}

func isExportedCall(row schema.Row) bool {
	return schema.UsageEvents.Record(row).(*schema.UsageEvent).User != ""
}

// removeRetractedRows stages the removal of the rows that a batch of retractions names.
func (m *merge) removeRetractedRows() error {
	tableNames := map[string]bool{}
	for _, row := range m.batch.Rows {
		tableNames[schema.Retractions.Record(row).(*schema.Retraction).TableName] = true
	}
	for _, table := range schema.Tables {
		if !tableNames[table.Name] {
			continue
		}
		err := m.tx.visitFilesWithKeys(table, m.batch.Source, m.keys, func(file File, rows []schema.Row) error {
			remaining := slices.DeleteFunc(rows, func(row schema.Row) bool {
				_, isRetracted := m.batch.Find(row.ID())
				return isRetracted
			})
			if len(remaining) == len(rows) {
				return nil
			}
			return m.tx.stageRetraction(file, remaining)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *merge) skipRetractedKeys() error {
	return m.tx.visitFilesWithKeys(schema.Retractions, m.batch.Source, m.keys, func(_ File, retractions []schema.Row) error {
		for _, retraction := range retractions {
			if index, found := m.batch.Find(retraction.ID()); found {
				m.isHandled[index] = true
			}
		}
		return nil
	})
}

// listNewRows returns the rows of the batch whose keys are neither stored nor retracted.
func (m *merge) listNewRows() []schema.Row {
	var rows []schema.Row
	for i, row := range m.batch.Rows {
		if !m.isHandled[i] {
			rows = append(rows, row)
		}
	}
	return rows
}

func (m *merge) addNewRows() error {
	newRows := m.listNewRows()
	m.changes.Added = len(newRows)
	rowsByMonth := GroupByMonth(m.batch.Table, newRows)
	writes := newWorkerGroup()
	for month, last := range m.appendable {
		if last.isUpdated && rowsByMonth[month] == nil {
			writes.Go(func() error { return m.tx.stageRows(last.File, last.rows) })
		}
	}
	for month, rows := range rowsByMonth {
		writes.Go(func() error { return m.addToMonth(month, rows) })
	}
	return writes.Wait()
}

func (m *merge) addToMonth(month string, rows []schema.Row) (err error) {
	sequence := m.lastSequences[month] + 1
	if last := m.appendable[month]; last != nil {
		if last.rows == nil {
			if last.rows, err = m.tx.readRows(last.File); err != nil {
				return err
			}
		}
		sequence, rows = sequence-1, append(last.rows, rows...)
	}
	for chunk := range slices.Chunk(rows, maxFileRows) {
		file := File{Table: m.batch.Table, Source: m.batch.Source, Month: month, Name: m.tx.w.formatFileName(sequence)}
		m.tx.w.filesWithNewRows.Store(file, true)
		if err := m.tx.stageRows(file, chunk); err != nil {
			return err
		}
		sequence++
	}
	return nil
}

// GroupByMonth groups rows by the value of their month partition key.
func GroupByMonth(table *schema.Table, rows []schema.Row) map[string][]schema.Row {
	const microsecondsPerDay = 24 * 60 * 60 * 1e6
	rowsByMonth := map[string][]schema.Row{}
	month, previousDay := "", schema.Time(-1)
	for _, row := range rows {
		instant := table.Time(row)
		if day := instant / microsecondsPerDay; day != previousDay {
			if month, previousDay = instant.UTC().Format("2006-01"), day; instant == 0 {
				month = "none"
			}
		}
		rowsByMonth[month] = append(rowsByMonth[month], row)
	}
	return rowsByMonth
}

func (w *Writer) formatFileName(sequence int) string {
	return fmt.Sprintf("%s-%d.parquet", w.ID, sequence)
}

// parseSequence returns the sequence number in the name of file, or 0 if this lake did not name it.
func (w *Writer) parseSequence(file File) int {
	sequence, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(file.Name, w.ID+"-"), ".parquet"))
	if err != nil || file.Name != w.formatFileName(sequence) {
		return 0
	}
	return sequence
}
