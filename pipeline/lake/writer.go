package lake

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"github.com/tokenlake/tokenlake/internal/atomicfile"
)

// Writer is a lake that is open for writing. Only one exists at a time, across processes.
type Writer struct {
	*Lake
	files    atomicfile.Writer
	ctx      context.Context
	lock     *flock.Flock
	manifest *Manifest

	hasStagedFiles   bool     // whether a transaction of this Writer has changed any rows
	filesWithNewRows sync.Map // the set of File to which this Writer has added rows
}

// WriterOptions configures OpenWriter. The zero value is valid.
type WriterOptions struct {
	FS     atomicfile.FileSystem // nil for atomicfile.Private
	OnWait func()                // called before waiting for another writer
}

// OpenWriter opens the lake in dir for writing, and creates it if necessary. It waits for any other
// writer, completes an interrupted commit, migrates an older format, and reconciles the files with
// the manifest. It returns an error that wraps ErrDamaged if it meets a file that it cannot decode.
func OpenWriter(ctx context.Context, dir string, options WriterOptions) (*Writer, error) {
	w, err := openUnreconciledWriter(ctx, dir, options)
	if err != nil {
		return nil, err
	}
	if err := w.migrate((*transaction).reconcileFiles); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

func openUnreconciledWriter(ctx context.Context, dir string, options WriterOptions) (*Writer, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := rejectTeamDirectory(dir); err != nil {
		return nil, err
	}
	w := &Writer{Lake: &Lake{Dir: dir}, ctx: ctx, files: atomicfile.Writer{
		FS:            cmp.Or[atomicfile.FileSystem](options.FS, atomicfile.Private),
		StagingPrefix: filepath.Join(dir, StagingDir, "staged-"),
	}}
	if err := w.files.MkdirAll(w.statePath()); err != nil {
		return nil, fmt.Errorf("create the lake: %w", err)
	}
	if w.lock, err = w.acquireWriterLock(ctx, options.OnWait); err != nil {
		return nil, fmt.Errorf("lock the lake: %w", err)
	}
	if err := w.loadState(); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

func (w *Writer) loadState() (err error) {
	if w.Lake, err = Open(w.Dir); err != nil && !errors.Is(err, ErrNoLake) {
		return err
	}
	if err := w.checkNotNewer("the lake at " + w.Dir); err != nil {
		return err
	}
	if err := w.replayJournal(); err != nil {
		return err
	}
	if err := w.files.ResetStaging(); err != nil {
		return err
	}
	if w.ID == "" {
		if err := w.initializeDirectory(); err != nil {
			return err
		}
		w.ID = strings.ToLower(rand.Text()[:10])
	}
	w.manifest, err = w.ReadManifest()
	return err
}

// initializeDirectory makes the directory of a new lake durable, because a killed writer may have
// created it. It also makes the directory private, unless it holds files that are not the lake's.
func (w *Writer) initializeDirectory() error {
	if err := w.files.FS.SyncDir(filepath.Dir(w.Dir)); err != nil && !errors.Is(err, fs.ErrPermission) {
		return err
	}
	if err := w.files.FS.SyncDir(w.Dir); err != nil {
		return err
	}
	entries, err := os.ReadDir(w.Dir)
	isForeign := func(entry os.DirEntry) bool { return entry.Name() != stateDir && entry.Name() != StagingDir }
	if err != nil || slices.ContainsFunc(entries, isForeign) {
		return err
	}
	return os.Chmod(w.Dir, 0o700)
}

func (w *Writer) saveMetadata() error {
	data, err := json.Marshal(w.Metadata)
	if err != nil {
		return err
	}
	return w.files.WriteFile(w.statePath(metadataFile), append(data, '\n'))
}

// Close releases the lake to the next writer.
func (w *Writer) Close() error { return w.lock.Unlock() }

const secretFile = "export-secret"

// LoadExportSecret returns the key of the lake's pseudonyms, and creates it on first use.
func (w *Writer) LoadExportSecret() ([]byte, error) {
	secret, err := readOptionalFile(w.statePath(secretFile))
	if len(secret) > 0 || err != nil {
		return secret, err
	}
	secret = []byte(rand.Text() + "\n")
	return secret, w.files.WriteFile(w.statePath(secretFile), secret)
}
