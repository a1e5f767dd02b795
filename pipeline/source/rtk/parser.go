package rtk

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/sqlite"
	"github.com/tokenlake/tokenlake/schema"
)

var errNotRTKDatabase = errors.New("not an rtk database")

// parser reads the rows added to each table since the previous run.
type parser struct {
	Checkpoints map[string]checkpoint // by table
}

// checkpoint identifies the last row read. If the row at RowID still has Key, the table
// has not been reset or replaced, and every new row has a larger id.
type checkpoint struct {
	RowID int64
	Key   string
}

func (p *parser) Parse(ctx context.Context, tx *sql.Tx, out *source.Sink) error {
	checkpoints := map[string]checkpoint{}
	for _, t := range tables {
		columns, err := listColumns(ctx, tx, t.name)
		if err != nil {
			return err
		}
		if len(columns) == 0 && t != commands {
			continue // only later rtk versions have this table
		}
		reader, err := newTableReader(tx, t, columns)
		if err != nil {
			return err
		}
		if checkpoints[t.name], err = reader.readAfter(ctx, p.Checkpoints[t.name], out); err != nil {
			return err
		}
	}
	p.Checkpoints = checkpoints
	return nil
}

func listColumns(ctx context.Context, tx *sql.Tx, table string) ([]string, error) {
	var names string
	err := tx.QueryRowContext(ctx, "select coalesce(group_concat(lower(name), ' '), '') from pragma_table_info(?)", table).Scan(&names)
	return strings.Fields(names), err
}

type tableReader struct {
	*table
	tx        *sql.Tx
	selectAll string
	row       row
}

func newTableReader(tx *sql.Tx, t *table, existingColumns []string) (*tableReader, error) {
	if len(existingColumns) == 0 {
		return nil, fmt.Errorf("%w: it has no %s table", errNotRTKDatabase, t.name)
	}
	names := slices.Concat([]string{"timestamp"}, t.requiredColumns, t.optionalColumns)
	expressions := []string{"rowid"}
	for _, name := range names {
		switch {
		case slices.Contains(existingColumns, name):
			expressions = append(expressions, "+"+name) // as stored: the driver converts bare columns by their declared type
		case slices.Contains(t.optionalColumns, name):
			expressions = append(expressions, "null")
		default:
			return nil, fmt.Errorf("%w: its %s table has no %s column", errNotRTKDatabase, t.name, name)
		}
	}
	selectAll := fmt.Sprintf("select %s from %s ", strings.Join(expressions, ", "), t.name)
	return &tableReader{table: t, tx: tx, selectAll: selectAll, row: row{columnNames: names}}, nil
}

// readAfter adds the rows after last, or all rows if last is no longer valid, and returns the new checkpoint.
func (r *tableReader) readAfter(ctx context.Context, last checkpoint, out *source.Sink) (checkpoint, error) {
	current, err := r.queryCheckpoint(ctx, "where rowid = ?", last.RowID)
	if err != nil {
		return checkpoint{}, err
	}
	canResume := last.Key != "" && current == last

	// Duplicates share a timestamp, so this order assigns their ordinals in constant memory.
	// Old rows with the timestamp of a new row are read again, only to count them.
	clauses, args := "order by timestamp, rowid", []any(nil)
	if canResume {
		clauses = "where timestamp in (select timestamp from " + r.name + " where rowid > ?) " + clauses
		args = []any{last.RowID}
	}
	timestamp, countsByKey := "", map[schema.ID]int64{}
	err = r.forEachRow(ctx, clauses, args, func(row *row) {
		if next := row.getText("timestamp"); next != timestamp {
			timestamp, countsByKey = next, resetCounts(countsByKey)
		}
		id := r.deriveKey(row, 0)
		ordinal := countsByKey[id]
		countsByKey[id]++
		if canResume && row.id <= last.RowID {
			return
		}
		if ordinal > 0 {
			id = r.deriveKey(row, ordinal)
		}
		out.Line = row.id
		if record := r.newRecord(id, row); row.err != nil {
			out.Skip(fmt.Errorf("%s.%w", r.name, row.err))
		} else {
			out.Add(record)
		}
	})
	if err != nil {
		return checkpoint{}, err
	}
	return r.queryCheckpoint(ctx, "order by rowid desc limit 1")
}

// resetCounts returns an empty map. It replaces a large one, because clear takes time proportional to the capacity.
func resetCounts(countsByKey map[schema.ID]int64) map[schema.ID]int64 {
	if len(countsByKey) > 8 {
		return map[schema.ID]int64{}
	}
	clear(countsByKey)
	return countsByKey
}

func (r *tableReader) queryCheckpoint(ctx context.Context, clauses string, args ...any) (current checkpoint, err error) {
	err = r.forEachRow(ctx, clauses, args, func(row *row) { current = checkpoint{row.id, r.deriveKey(row, 0).String()} })
	return current, err
}

func (r *tableReader) deriveKey(row *row, ordinal int64) schema.ID {
	parts := append(make([]string, 0, 8), Name, r.name, schema.FormatInt(ordinal))
	for _, name := range r.keyColumns {
		parts = append(parts, row.getText(name))
	}
	return schema.NewID(parts...)
}

func (r *tableReader) forEachRow(ctx context.Context, clauses string, args []any, visit func(*row)) error {
	return sqlite.ForEachRow(ctx, r.tx, r.selectAll+clauses, args, func(cells sqlite.Row) {
		r.row.id, r.row.cells, r.row.err = cells.Int(0), cells[1:], nil
		visit(&r.row)
	})
}
