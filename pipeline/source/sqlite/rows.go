package sqlite

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"unsafe"

	"github.com/tokenlake/tokenlake/schema"
)

// Row is a row of a query result. In SQLite, any cell can have any type.
type Row []any

// Text returns a cell as text, and "" for a null.
func (c Row) Text(i int) string {
	switch cell := c[i].(type) {
	case nil:
		return ""
	case string:
		return cell
	case []byte:
		return string(cell)
	case int64:
		return schema.FormatInt(cell)
	default:
		return fmt.Sprint(cell)
	}
}

// JSON is Text without a copy, for source.Decode. The result must not be modified.
func (c Row) JSON(i int) []byte {
	text := c.Text(i)
	return unsafe.Slice(unsafe.StringData(text), len(text))
}

// Int returns a cell if it is an integer, and otherwise 0.
func (c Row) Int(i int) int64 {
	n, _ := c[i].(int64)
	return n
}

// ForEachRow calls visit for each row of a query. Another goroutine prefetches the rows,
// because fetching takes about as long as parsing.
func ForEachRow(ctx context.Context, tx *sql.Tx, query string, args []any, visit func(Row)) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	chunks := make(chan []Row, 1)
	go func() {
		defer close(chunks)
		defer func() { // the worker cannot recover a panic of this goroutine
			if cause := recover(); cause != nil {
				err = fmt.Errorf("the SQLite driver failed: %v", cause)
			}
		}()
		err = fetchRows(ctx, tx, query, args, chunks)
	}()
	defer func() { // stop the goroutine if visit panics
		cancel()
		for range chunks {
			continue
		}
	}()
	for chunk := range chunks {
		for _, cells := range chunk {
			visit(cells)
		}
	}
	return err
}

func fetchRows(ctx context.Context, tx *sql.Tx, query string, args []any, chunks chan<- []Row) error {
	const chunkRows, chunkBytes = 512, 1 << 20
	rows, err := tx.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	cells, targets := make(Row, len(columns)), make([]any, len(columns))
	for i := range cells {
		targets[i] = &cells[i]
	}
	var chunk []Row
	defer func() { chunks <- chunk }() // the rows before an error are valid
	for size := 0; rows.Next(); {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		for _, cell := range cells {
			text, _ := cell.(string)
			blob, _ := cell.([]byte)
			size += len(text) + len(blob)
		}
		if chunk = append(chunk, slices.Clone(cells)); len(chunk) == chunkRows || size >= chunkBytes {
			chunks <- chunk
			chunk, size = make([]Row, 0, len(chunk)), 0
		}
	}
	return rows.Err()
}
