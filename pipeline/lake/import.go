package lake

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/tokenlake/tokenlake/pipeline/lake/parquetfile"
	"github.com/tokenlake/tokenlake/schema"
)

// importBatchRows is the row count up to which the files of one table and source are merged as one batch.
const importBatchRows = 48_000

// ImportResult describes the result of an import.
type ImportResult struct {
	RowsRead    int `json:"rows_read"`
	RowsAdded   int `json:"rows_added"`
	RowsUpdated int `json:"rows_updated"`
	CallsAdded  int `json:"calls_added"`
	// Failures describe the files of the other lake that are missing, changed or unreadable.
	Failures []string `json:"failed"`
	// MissingFiles are the files that this lake has lost, and whose rows the import did not restore.
	MissingFiles []string `json:"missing_lake_files,omitempty"`
}

// Import atomically merges the rows of another lake into this one. It only reads from.
func (w *Writer) Import(from *Lake) (*ImportResult, error) {
	if err := from.checkNotNewer("the lake at " + from.Dir); err != nil {
		return nil, err
	}
	if isSameDirectory(w.Dir, from.Dir) {
		return nil, fmt.Errorf("%s is the lake itself", from.Dir)
	}
	cursors, result := w.LoadCursors(), &ImportResult{Failures: []string{}}
	err := w.runTransaction(func(tx *transaction) error { return tx.importLake(from, result) })
	if err == nil {
		err = w.SaveCursors(cursors) // an import keeps every row that they refer to
	}
	if err == nil {
		result.MissingFiles, err = w.ResolveLosses()
	}
	return result, err
}

// importLake releases the read lock of from before the commit, so two lakes can import each other concurrently.
func (tx *transaction) importLake(from *Lake, result *ImportResult) error {
	release, err := from.AcquireReadLock()
	if err != nil {
		return err
	}
	defer release()
	manifest, err := from.ReadManifest()
	if err != nil {
		return err
	}
	missing, err := manifest.ListMissingFiles()
	if err != nil {
		return err
	}
	for _, path := range missing {
		result.Failures = append(result.Failures, path+": missing from "+from.Dir)
	}
	if from.Team != nil {
		for _, problem := range from.Team.Problems {
			result.Failures = append(result.Failures, problem.Path+": "+problem.Detail)
		}
	}
	for _, table := range schema.Tables {
		if err := tx.importTable(manifest, table, result); err != nil {
			return err
		}
	}
	return nil
}

func (tx *transaction) importTable(from *Manifest, table *schema.Table, result *ImportResult) error {
	files, err := from.lake.ListFiles(table)
	if err != nil {
		return err
	}
	batch := schema.NewBatch(table)
	for i, file := range files {
		rows, err := readImportedRows(from, file)
		if errors.Is(err, ErrNewerFormat) || tx.w.ctx.Err() != nil {
			return cmp.Or(tx.w.ctx.Err(), err)
		} else if err != nil {
			result.Failures = append(result.Failures, err.Error())
		}
		result.RowsRead += len(rows)
		for _, row := range rows {
			batch.Add(row)
		}
		if len(batch.Rows) < importBatchRows && i+1 < len(files) && files[i+1].Source == file.Source {
			continue
		}
		changes, err := tx.mergeBatch(Batch{file.Source, batch})
		if err != nil {
			return err
		}
		result.RowsAdded += changes.Added
		result.RowsUpdated += changes.Updated
		if table == schema.UsageEvents {
			result.CallsAdded += changes.Added
		}
		batch = schema.NewBatch(table)
	}
	return nil
}

// readImportedRows returns the rows of every valid file, because merging by key makes an unlisted or
// older file harmless. An older file may lack rows, so it also returns an error that wraps ErrChanged.
func readImportedRows(from *Manifest, file File) ([]schema.Row, error) {
	data, err := os.ReadFile(from.lake.Path(file))
	if err != nil {
		return nil, err
	}
	rows, err := parquetfile.Decode(file.Table, data)
	if err != nil {
		return nil, from.lake.wrapFileError(file, err)
	}
	if err := from.checkContents(file, data); !errors.Is(err, ErrUnlisted) {
		return rows, err
	}
	return rows, nil
}

func isSameDirectory(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
