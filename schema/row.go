package schema

import (
	"reflect"
	"unsafe"
)

// Row is an untyped pointer to a record. Columns access its cells by offset,
// because reflection on every cell would cost more than parsing the logs.
type Row struct{ base unsafe.Pointer }

// NewRow returns the row that shares the record's memory.
func NewRow(record Record) Row { return Row{reflect.ValueOf(record).UnsafePointer()} }

// NewRows returns n empty rows of the table.
func (t *Table) NewRows(n int) []Row {
	records := reflect.MakeSlice(reflect.SliceOf(t.rowType), n, n).UnsafePointer()
	rows := make([]Row, n)
	for i := range rows {
		rows[i] = Row{unsafe.Add(records, uintptr(i)*t.rowType.Size())}
	}
	return rows
}

// Clone returns a copy of row.
func (t *Table) Clone(row Row) Row { return t.cloneRow(row) }

// Record returns the record that shares the row's memory.
func (t *Table) Record(row Row) Record {
	return reflect.NewAt(t.rowType, row.base).Interface().(Record)
}

// ID returns the row's key.
func (r Row) ID() ID { return *(*ID)(r.base) }

// Time returns the row's first non-null timestamp, which determines its partition.
func (t *Table) Time(row Row) Time {
	for _, c := range t.Columns {
		if c.Kind == Timestamp && *c.TimeCell(row) != 0 {
			return *c.TimeCell(row)
		}
	}
	return 0
}

// Batch holds rows of one table with distinct keys, in insertion order.
type Batch struct {
	Table *Table
	Rows  []Row

	// indexes maps a key's prefix to its index in Rows. Colliding prefixes use linear probing.
	indexes map[uint64]int32
}

// NewBatch returns an empty batch.
func NewBatch(t *Table) *Batch { return &Batch{Table: t, indexes: map[uint64]int32{}} }

// Add merges row into the row with the same key, or else appends it without
// copying, so the caller must not reuse it. It reports whether the key was new.
func (b *Batch) Add(row Row) bool {
	slot, index, found := b.findSlot(row.ID())
	if found {
		b.Table.Merge(b.Rows[index], row)
		return false
	}
	b.indexes[slot], b.Rows = int32(len(b.Rows)), append(b.Rows, row)
	return true
}

// Find returns the index in Rows of the row with the key id.
func (b *Batch) Find(id ID) (index int, found bool) {
	_, index, found = b.findSlot(id)
	return index, found
}

func (b *Batch) findSlot(id ID) (slot uint64, index int, found bool) {
	for slot = id.Prefix(); ; slot++ {
		if index, found := b.indexes[slot]; !found || b.Rows[index].ID() == id {
			return slot, int(index), found
		}
	}
}
