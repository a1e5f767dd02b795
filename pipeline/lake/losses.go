package lake

import (
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/schema"
)

// loss is a published version of a file that was deleted or replaced. It stays in
// the manifest until its rows are in the lake again, or Repair acknowledges it.
type loss struct {
	Path string `json:"path"`
	fileEntry
	// IsReported is true once ResolveLosses has returned the path.
	IsReported bool `json:"reported"`
}

// ResolveLosses removes the losses whose rows are all in the lake again. It returns
// the paths of the others, except those that an earlier call has returned.
func (w *Writer) ResolveLosses() (unresolved []string, err error) {
	if !w.hasStagedFiles && !slices.ContainsFunc(w.manifest.Losses, func(l loss) bool { return !l.IsReported }) {
		return nil, nil
	}
	err = w.runTransaction(func(tx *transaction) error {
		if err := tx.removeRestoredLosses(); err != nil {
			return err
		}
		for i := range tx.manifest.Losses {
			if l := &tx.manifest.Losses[i]; !l.IsReported {
				l.IsReported, unresolved = true, append(unresolved, l.Path)
			}
		}
		return nil
	})
	return unresolved, err
}

func (tx *transaction) removeRestoredLosses() error {
	var remaining []loss
	for _, l := range tx.manifest.Losses {
		isRestored, err := tx.checkRowsAreRestored(l)
		if err != nil {
			return err
		}
		slog.Debug("checked the rows of a lost lake file", "path", l.Path, "restored", isRestored)
		if !isRestored {
			remaining = append(remaining, l)
		}
	}
	tx.manifest.Losses = remaining
	return nil
}

// checkRowsAreRestored reports whether the lake has every key in the index of the lost
// file, with the same token counts. Without that index, it reports false.
func (tx *transaction) checkRowsAreRestored(l loss) (bool, error) {
	tableName, _, _ := strings.Cut(l.Path, "/")
	tableIndex := slices.IndexFunc(schema.Tables, func(t *schema.Table) bool { return t.Name == tableName })
	index, isCached := tx.w.readIndex(&cacheReader{}, l.Checksum)
	if !isCached || tableIndex < 0 {
		return false, nil
	}
	keys, rowCount, integerSum := newKeySet(index), 0, int64(0)
	err := tx.visitFilesWithKeys(schema.Tables[tableIndex], anySource, keys, func(file File, rows []schema.Row) error {
		rows = slices.DeleteFunc(rows, func(row schema.Row) bool { return !keys.hasPrefix(row.ID().Prefix()) })
		rowCount += len(rows)
		integerSum += sumIntegers(file.Table, rows)
		return nil
	})
	return rowCount == l.RowCount && integerSum == l.IntegerSum, err
}

// sumIntegers adds all cells of the non-nullable integer columns, which include the token counts.
func sumIntegers(table *schema.Table, rows []schema.Row) (sum int64) {
	columns := slices.DeleteFunc(slices.Clone(table.Columns), func(c *schema.Column) bool { return c.Kind != schema.Int })
	for _, row := range rows {
		for _, column := range columns {
			sum += *column.IntCell(row)
		}
	}
	return sum
}

// readFormat1Losses returns the losses of a format 1 lake: the files named in its
// record of losses, and those that its cursors list and that no longer exist.
func (l *Lake) readFormat1Losses() (losses []loss, err error) {
	const lossesFile, cursorsSeed = "lost-files", 2
	data, err := readOptionalFile(l.statePath(lossesFile))
	for line := range strings.Lines(string(data)) {
		losses = append(losses, loss{Path: strings.TrimSpace(line), IsReported: true})
	}
	if data, isValid := new(cacheReader).read(l.statePath(cursorsFile), cursorsSeed); isValid {
		decoder := fieldDecoder(data)
		for range decoder.readNumber() {
			path := decoder.readText()
			if _, err := os.Stat(l.resolvePath(path)); errors.Is(err, fs.ErrNotExist) {
				losses = append(losses, loss{Path: path})
			}
		}
	}
	return losses, err
}
