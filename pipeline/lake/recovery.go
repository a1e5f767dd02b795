package lake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/tokenlake/tokenlake/schema"
)

// reconcileFiles makes the manifest and the table directories agree. A listed file that is missing or
// changed becomes a loss, and a changed or unlisted file is merged by key. Both invalidate the cursors,
// so the next ingest reads every log again. It reads no file whose size and modification time are as listed.
func (tx *transaction) reconcileFiles() error {
	files, err := tx.w.ListAllFiles()
	if err != nil {
		return err
	}
	lost := maps.Clone(tx.manifest.Files)
	var unlisted []File
	for _, file := range files {
		isIntact, err := tx.checkFileIsIntact(file)
		if err != nil {
			return err
		}
		if isIntact {
			delete(lost, file.getSlashPath())
		} else {
			unlisted = append(unlisted, file)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(lost)) {
		slog.Debug("lake file is missing or changed", "path", path)
		tx.manifest.Losses = append(tx.manifest.Losses, loss{Path: path, fileEntry: lost[path]})
		delete(tx.manifest.Files, path)
	}
	// A file with a name that a lake assigns keeps its rows, and a copy of it is merged into it.
	slices.SortStableFunc(unlisted, func(a, b File) int { return cmp.Compare(getAdoptionOrder(a), getAdoptionOrder(b)) })
	for _, file := range unlisted {
		if err := tx.adoptFile(file); err != nil {
			return err
		}
	}
	if len(unlisted) == 0 {
		return nil
	}
	return tx.removeRestoredLosses()
}

func getAdoptionOrder(file File) int {
	switch {
	case file.Table == schema.Retractions:
		return 0
	case publishedNamePattern.MatchString(file.Name):
		return 1
	default:
		return 2
	}
}

// checkFileIsIntact reports whether file is the listed version. If only its modification time differs, the entry is updated.
func (tx *transaction) checkFileIsIntact(file File) (bool, error) {
	entry, isListed := tx.manifest.Files[file.getSlashPath()]
	if !isListed {
		return false, nil
	}
	info, err := os.Stat(tx.w.Path(file))
	if err != nil {
		return false, err
	}
	if entry.matchesStat(info) {
		return true, nil
	}
	data, err := os.ReadFile(tx.w.Path(file))
	if err != nil || computeChecksum(data) != entry.Checksum {
		return false, err
	}
	entry.ModTimeNanos = info.ModTime().UnixNano()
	tx.manifest.Files[file.getSlashPath()] = entry
	return true, nil
}

// adoptFile merges the rows of an unlisted file into the listed files that have
// their keys, and lists the file with its remaining rows and all current columns.
func (tx *transaction) adoptFile(file File) error {
	slog.Debug("merging unlisted lake file", "path", file.getSlashPath())
	rows, err := tx.w.ReadRows(file)
	if err := cmp.Or(tx.w.ctx.Err(), err); err != nil {
		return err
	}
	batch := Batch{file.Source, schema.NewBatch(file.Table)}
	for _, row := range rows {
		batch.Add(row)
	}
	m := tx.newMerge(batch)
	if err := m.updateStoredRows(anySource); err != nil {
		return fmt.Errorf("merge %s: %w", tx.w.Path(file), err)
	}
	return tx.stageRows(file, m.listNewRows())
}

// DamagedDir is the directory of a lake to which Repair moves damaged and stray files.
const DamagedDir = "_damaged"

// Repair opens the lake in dir, repairs the problems that it can, and returns them. It deletes no row.
// It acknowledges the losses that a writer has reported; any other loss remains until its rows are restored.
func Repair(ctx context.Context, dir string, options WriterOptions) (repaired []Problem, err error) {
	w, err := openUnreconciledWriter(ctx, dir, options)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	result, err := w.Verify(ctx)
	if err != nil {
		return nil, err
	}
	repaired = slices.DeleteFunc(result.Problems, func(p Problem) bool { return p.Kind == ProblemUnreadable || p.Kind == ProblemNewerFormat })
	for _, problem := range repaired {
		if problem.Kind == ProblemDamaged || problem.Kind == ProblemStray {
			if err := w.quarantineFile(problem.Path); err != nil {
				return nil, err
			}
		}
	}
	return repaired, w.migrate(func(tx *transaction) error {
		tx.manifest.Losses = slices.DeleteFunc(tx.manifest.Losses, func(l loss) bool { return l.IsReported })
		return tx.reconcileFiles()
	})
}

// quarantineFile moves a file to DamagedDir, under a name that no glob of Parquet files matches.
func (w *Writer) quarantineFile(relativePath string) error {
	from, to := filepath.Join(w.Dir, relativePath), ""
	for n := 1; to == ""; n++ {
		path := filepath.Join(w.Dir, DamagedDir, relativePath+"."+strconv.Itoa(n))
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			to = path
		} else if err != nil {
			return err
		}
	}
	if err := w.files.MkdirAll(filepath.Dir(to)); err != nil {
		return err
	}
	if err := w.runWithExclusiveLock(func() error { return w.files.FS.Rename(from, to) }); err != nil {
		return err
	}
	return cmp.Or(w.files.FS.SyncDir(filepath.Dir(to)), w.files.FS.SyncDir(filepath.Dir(from)))
}
