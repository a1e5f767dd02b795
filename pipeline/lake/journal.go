package lake

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
)

const journalFile = "journal.json"

// journal lists the steps that publish a transaction. Once it is stored, the
// transaction is committed: if the process dies, the next writer replays it.
// Every step is idempotent. Paths are relative to the lake, with slashes.
type journal struct {
	// RetractionRenames are durable before Renames begin, so that a reader who
	// ignores the manifest never sees a retracted row together with its replacement.
	RetractionRenames []rename     `json:"retraction_renames"`
	Renames           []rename     `json:"renames"`
	Removals          []string     `json:"removals"` // of files that the renames leave without rows
	Manifest          manifestData `json:"manifest"`
}

// rename moves a file from the staging directory to Path.
type rename struct {
	StagedName string `json:"staged"`
	Path       string `json:"path"`
}

func newRename(stagedPath, path string) rename { return rename{filepath.Base(stagedPath), path} }

func (w *Writer) commitJournal(j *journal) error {
	data, err := json.Marshal(j)
	if err != nil {
		return err
	}
	// The names of the staged files must be durable before the journal that refers to them.
	if err := w.files.FS.SyncDir(filepath.Join(w.Dir, StagingDir)); err != nil {
		return err
	}
	if err := w.files.WriteFile(w.statePath(journalFile), data); err != nil {
		return err
	}
	return w.applyJournal(j)
}

// replayJournal completes the commit of a writer that died, if there is one.
func (w *Writer) replayJournal() error {
	data, err := readOptionalFile(w.statePath(journalFile))
	if data == nil || err != nil {
		return err
	}
	var j journal
	if err := json.Unmarshal(data, &j); err != nil {
		return fmt.Errorf("%s is damaged (%w): remove it and run ingest", w.statePath(journalFile), err)
	}
	// The writer may have died before it synced the journal's name, or the name of a directory that it created.
	directories := map[string]bool{stateDir: true}
	for _, step := range j.Renames {
		for directory := path.Dir(step.Path); directory != "."; directory = path.Dir(directory) {
			if _, err := os.Stat(w.resolvePath(directory)); err == nil {
				directories[path.Dir(directory)] = true
			}
		}
	}
	if err := w.syncDirectories(directories); err != nil {
		return err
	}
	return w.applyJournal(&j)
}

func (w *Writer) applyJournal(j *journal) error {
	for _, directory := range slices.Sorted(maps.Keys(getDestinationDirectories(j.Renames))) {
		if err := w.files.MkdirAll(w.resolvePath(directory)); err != nil {
			return err
		}
	}
	data, err := json.Marshal(j.Manifest)
	if err != nil {
		return err
	}
	stagedPath, err := w.files.StageFile(data)
	if err != nil {
		return fmt.Errorf("write %s: %w", w.statePath(manifestFile), err)
	}
	renames := append(slices.Clone(j.Renames), newRename(stagedPath, stateDir+"/"+manifestFile))
	err = w.runWithExclusiveLock(func() error {
		if err := w.applyRenames(j.RetractionRenames); err != nil {
			return err
		}
		if err := w.syncDirectories(getDestinationDirectories(j.RetractionRenames)); err != nil {
			return err
		}
		if err := w.applyRenames(renames); err != nil {
			return err
		}
		for _, path := range j.Removals {
			if err := w.files.RemoveFile(w.resolvePath(path)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := w.syncDirectories(getDestinationDirectories(renames)); err != nil {
		return err
	}
	return w.files.FS.Remove(w.statePath(journalFile)) // not synced, because a replay would change nothing
}

func (w *Writer) applyRenames(renames []rename) error {
	for _, step := range renames {
		stagedPath := filepath.Join(w.Dir, StagingDir, step.StagedName)
		if _, err := os.Stat(stagedPath); errors.Is(err, fs.ErrNotExist) {
			continue // already applied
		}
		if err := w.files.FS.Rename(stagedPath, w.resolvePath(step.Path)); err != nil {
			return fmt.Errorf("write %s: %w", w.resolvePath(step.Path), err)
		}
	}
	return nil
}

func getDestinationDirectories(renames []rename) map[string]bool {
	directories := map[string]bool{}
	for _, step := range renames {
		directories[path.Dir(step.Path)] = true
	}
	return directories
}

func (w *Writer) syncDirectories(directories map[string]bool) error {
	for _, directory := range slices.Sorted(maps.Keys(directories)) {
		if err := w.files.FS.SyncDir(w.resolvePath(directory)); err != nil {
			return err
		}
	}
	return nil
}
