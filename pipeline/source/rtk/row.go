package rtk

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tokenlake/tokenlake/pipeline/source/sqlite"
	"github.com/tokenlake/tokenlake/schema"
)

// row is a database row. Reading an invalid cell sets err.
type row struct {
	id          int64
	columnNames []string
	cells       sqlite.Row
	err         error
}

func (r *row) getCell(name string) any { return r.cells[slices.Index(r.columnNames, name)] }

func (r *row) getText(name string) string { return r.cells.Text(slices.Index(r.columnNames, name)) }

func (r *row) parseTime() schema.Time {
	timestamp := schema.ParseTime(r.getText("timestamp"))
	if timestamp == 0 {
		r.err = errors.New("timestamp is not an RFC 3339 time")
	}
	return timestamp
}

func (r *row) parseCount(name string) int64 {
	n, ok := r.getCell(name).(int64)
	if !ok || n < 0 {
		r.err = fmt.Errorf("%s is not a count", name)
	}
	return n
}

func (r *row) getOptionalInt(name string) schema.Opt[int64] {
	n, ok := r.getCell(name).(int64)
	return schema.Opt[int64]{Value: n, Valid: ok}
}
