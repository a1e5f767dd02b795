package sourcetest

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tokenlake/tokenlake/schema"
)

// Rows collects an adapter's rows, and merges and retracts them as the lake does.
// It implements source.Receiver.
type Rows struct {
	batches       map[*schema.Table]*schema.Batch
	retractedKeys map[tableKey]bool
}

type tableKey struct {
	TableName string
	ID        string
}

// NewRows returns an empty Rows.
func NewRows() *Rows { return &Rows{map[*schema.Table]*schema.Batch{}, map[tableKey]bool{}} }

func (r *Rows) AddRow(table *schema.Table, row schema.Row) {
	if r.batches[table] == nil {
		r.batches[table] = schema.NewBatch(table)
	}
	r.batches[table].Add(table.Clone(row))
	if retraction, ok := table.Record(row).(*schema.Retraction); ok {
		r.retractedKeys[tableKey{retraction.TableName, retraction.ID.String()}] = true
	}
}

func (r *Rows) AddSkip(string, int64, string) {}
func (r *Rows) AddBytesRead(int64)            {}

// listRows returns the rows of table that have not been retracted.
func (r *Rows) listRows(table *schema.Table) []schema.Row {
	var rows []schema.Row
	if batch := r.batches[table]; batch != nil {
		for _, row := range batch.Rows {
			if !r.retractedKeys[tableKey{table.Name, row.ID().String()}] {
				rows = append(rows, row)
			}
		}
	}
	return rows
}

// ListRecords returns the records of one table that have not been retracted, in order of arrival.
func ListRecords[R any, P interface {
	*R
	schema.Record
}](rows *Rows) []R {
	table := P(nil).Table()
	var records []R
	for _, row := range rows.listRows(table) {
		records = append(records, *table.Record(row).(P))
	}
	return records
}

func (r *Rows) indexByKey() map[tableKey]schema.Record {
	records := map[tableKey]schema.Record{}
	for table := range r.batches {
		for _, row := range r.listRows(table) {
			records[tableKey{table.Name, row.ID().String()}] = table.Record(row)
		}
	}
	return records
}

// AssertEqual fails the test with a diff unless the values are equal.
func AssertEqual[T any](t testing.TB, expected, actual T) {
	t.Helper()
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Errorf("(-expected +actual):\n%s", diff)
	}
}
