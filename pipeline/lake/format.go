package lake

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tokenlake/tokenlake/pipeline/lake/parquetfile"
	"github.com/tokenlake/tokenlake/schema"
)

// ErrNewerFormat indicates a lake, export or file that a later tokenlake wrote.
var ErrNewerFormat = parquetfile.ErrNewerFormat

// Format describes the files of a lake or an export.
type Format struct {
	FormatVersion int `json:"format_version"`
	// Columns is the number of columns that every file of each table has. Columns are
	// only ever added, so a reader need not open each footer to find the missing ones.
	Columns map[string]int `json:"columns"`
}

// GetCurrentFormat returns the format that this program writes.
func GetCurrentFormat() Format {
	f := Format{schema.FormatVersion, map[string]int{}}
	for _, table := range schema.Tables {
		f.Columns[table.Name] = len(table.Columns)
	}
	return f
}

func (f Format) checkNotNewer(subject string) error {
	if f.FormatVersion > schema.FormatVersion {
		return fmt.Errorf("%s has format version %d, and this program supports version %d: %w",
			subject, f.FormatVersion, schema.FormatVersion, ErrNewerFormat)
	}
	for _, table := range schema.Tables {
		if f.Columns[table.Name] > len(table.Columns) {
			return fmt.Errorf("%s has columns in %s that this program does not know: %w", subject, table.Name, ErrNewerFormat)
		}
	}
	return nil
}

func (f Format) hasAllColumns(table *schema.Table) bool {
	return f.Columns[table.Name] >= len(table.Columns)
}

// HasAllColumns reports whether each of a table's files is known to have every column.
func (l *Lake) HasAllColumns(table *schema.Table) bool {
	if l.Team != nil {
		return !slices.ContainsFunc(l.Team.Exports, func(e *Export) bool { return !e.hasAllColumns(table) })
	}
	return l.hasAllColumns(table)
}

// migrate runs reconcile and the migration to the current format in one transaction. The migration
// adds the newer columns, as nulls, to the older files, so that a plain glob can read all of them.
func (w *Writer) migrate(reconcile func(*transaction) error) error {
	current := GetCurrentFormat()
	if w.FormatVersion != current.FormatVersion {
		w.FormatVersion = current.FormatVersion // first, so that an older program rejects a partly migrated lake
		if err := w.saveMetadata(); err != nil {
			return err
		}
	}
	err := w.runTransaction(func(tx *transaction) error {
		if err := reconcile(tx); err != nil {
			return err
		}
		return tx.addMissingColumns()
	})
	if err != nil || maps.Equal(w.Columns, current.Columns) {
		return err
	}
	w.Format = current
	return w.saveMetadata()
}

func (tx *transaction) addMissingColumns() error {
	for _, table := range schema.Tables {
		if tx.w.hasAllColumns(table) {
			continue
		}
		for _, file := range tx.listFiles(table, anySource) {
			if _, isStaged := tx.staged[file]; isStaged {
				continue
			}
			rows, err := tx.readRows(file)
			if err := cmp.Or(tx.w.ctx.Err(), err); err != nil {
				return err
			}
			if err := tx.stageRows(file, rows); err != nil {
				return err
			}
		}
	}
	return nil
}
