package lake

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/tokenlake/tokenlake/pipeline/lake/parquetfile"
	"github.com/tokenlake/tokenlake/schema"
)

// transaction is a set of changes to files and to the manifest that are published
// together. New versions of files are staged on disk, and later reads within the
// transaction see them. Different files may be read and staged concurrently.
type transaction struct {
	w *Writer

	mutex    sync.Mutex
	manifest manifestData    // as it will be after the commit
	staged   map[File]string // the path of each file's newest staged version
	// retractionRenames publish the versions of files that only lack retracted rows.
	retractionRenames []rename
}

// runTransaction calls change and commits what it has staged. After an error, the Writer must only be closed.
func (w *Writer) runTransaction(change func(*transaction) error) error {
	tx := &transaction{
		w: w, staged: map[File]string{},
		manifest: manifestData{maps.Clone(w.manifest.Files), slices.Clone(w.manifest.Losses)},
	}
	if err := change(tx); err != nil {
		_ = w.files.ResetStaging() // frees space on a full disk; the next writer would do it too
		return err
	}
	if w.manifest.isStored && len(tx.staged) == 0 && maps.Equal(tx.manifest.Files, w.manifest.Files) && slices.Equal(tx.manifest.Losses, w.manifest.Losses) {
		return nil
	}
	j := tx.buildJournal()
	if err := w.commitJournal(j); err != nil {
		return err
	}
	w.manifest.manifestData, w.manifest.isStored = j.Manifest, true
	w.hasStagedFiles = w.hasStagedFiles || len(tx.staged) > 0
	return errors.Join(w.files.ResetStaging(), w.removeUnusedIndexes()) // a file that was staged twice leaves a superseded version
}

// buildJournal returns the steps that publish the transaction.
func (tx *transaction) buildJournal() *journal {
	j := &journal{RetractionRenames: tx.retractionRenames, Manifest: tx.manifest}
	for _, file := range slices.SortedFunc(maps.Keys(tx.staged), compareFiles) {
		j.Renames = append(j.Renames, newRename(tx.staged[file], file.getSlashPath()))
	}
	for _, step := range slices.Concat(j.RetractionRenames, j.Renames) {
		if entry, isListed := tx.manifest.Files[step.Path]; isListed && entry.RowCount == 0 {
			delete(j.Manifest.Files, step.Path)
			j.Removals = append(j.Removals, step.Path)
		}
	}
	return j
}

// anySource makes listFiles return the files of all sources.
const anySource = ""

// listFiles returns the listed files of one table and source.
func (tx *transaction) listFiles(table *schema.Table, source string) []File {
	tx.mutex.Lock()
	defer tx.mutex.Unlock()
	var files []File
	for path := range tx.manifest.Files {
		if file, ok := parseSlashPath(table, path); ok && (source == anySource || source == file.Source) {
			files = append(files, file)
		}
	}
	slices.SortFunc(files, compareFiles)
	return files
}

func compareFiles(a, b File) int {
	return cmp.Or(cmp.Compare(a.Table.Name, b.Table.Name), cmp.Compare(a.Source, b.Source), cmp.Compare(a.Month, b.Month), cmp.Compare(a.Name, b.Name))
}

// getVersion returns the entry of a listed file's newest version, and the path at which that is stored.
func (tx *transaction) getVersion(file File) (entry fileEntry, path string) {
	tx.mutex.Lock()
	defer tx.mutex.Unlock()
	return tx.manifest.Files[file.getSlashPath()], cmp.Or(tx.staged[file], tx.w.Path(file))
}

// readRows returns the rows of a listed file's newest version.
func (tx *transaction) readRows(file File) ([]schema.Row, error) {
	entry, path := tx.getVersion(file)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if actual := computeChecksum(data); actual != entry.Checksum {
		return nil, tx.w.wrapFileError(file, fmt.Errorf("its checksum is %s, and the published version's is %s", actual, entry.Checksum))
	}
	rows, err := parquetfile.Decode(file.Table, data)
	return rows, tx.w.wrapFileError(file, err)
}

// stageRows stages and lists a new version of file. If it has no rows, the commit removes the file.
func (tx *transaction) stageRows(file File, rows []schema.Row) error {
	data, err := parquetfile.Encode(file.Table, rows)
	if err != nil {
		return fmt.Errorf("encode %s: %w", tx.w.Path(file), err)
	}
	stagedPath, err := tx.w.files.StageFile(data)
	if err != nil {
		return fmt.Errorf("write %s: %w", tx.w.Path(file), err)
	}
	info, err := os.Stat(stagedPath)
	if err != nil {
		return err
	}
	entry := fileEntry{
		Checksum: computeChecksum(data), Size: info.Size(), ModTimeNanos: info.ModTime().UnixNano(),
		RowCount: len(rows), IntegerSum: sumIntegers(file.Table, rows),
	}
	tx.mutex.Lock()
	tx.manifest.Files[file.getSlashPath()], tx.staged[file] = entry, stagedPath
	tx.mutex.Unlock()
	return tx.w.saveIndex(entry.Checksum, rows)
}

// stageRetraction is stageRows for a version that lacks retracted rows, and is published before all others.
func (tx *transaction) stageRetraction(file File, rows []schema.Row) error {
	if err := tx.stageRows(file, rows); err != nil {
		return err
	}
	_, stagedPath := tx.getVersion(file)
	tx.retractionRenames = append(tx.retractionRenames, newRename(stagedPath, file.getSlashPath()))
	return nil
}
