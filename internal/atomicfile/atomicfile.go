// Package atomicfile replaces files so that a reader, or the file system after
// a power failure, has either the old contents or all of the new contents.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Writer writes files through temporary files.
type Writer struct {
	FS FileSystem
	// StagingPrefix is the path prefix of the temporary files. Their directory
	// must exist, on the same file system as the destinations.
	StagingPrefix string
}

// WriteFile atomically and durably replaces the file at path, and creates its directory if necessary.
func (w Writer) WriteFile(path string, data []byte) error {
	stagedPath, err := w.StageFile(data)
	if err == nil {
		if err = w.moveFile(stagedPath, path); err != nil {
			_ = w.FS.Remove(stagedPath) // err is the one to report
		}
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}

// StageFile writes data to a new temporary file, syncs the file and returns its path.
func (w Writer) StageFile(data []byte) (string, error) {
	stagedPath := w.StagingPrefix + rand.Text()
	file, err := w.FS.Create(stagedPath)
	if err != nil {
		return "", err
	}
	if _, err = file.Write(data); err == nil {
		err = file.Sync() // otherwise a power failure could keep a later rename and lose the contents
	}
	if err = errors.Join(err, file.Close()); err != nil {
		_ = w.FS.Remove(stagedPath) // frees space on a full disk; err is the one to report
		return "", err
	}
	return stagedPath, nil
}

func (w Writer) moveFile(from, to string) error {
	if err := w.MkdirAll(filepath.Dir(to)); err != nil {
		return err
	}
	if err := w.FS.Rename(from, to); err != nil {
		return err
	}
	return w.FS.SyncDir(filepath.Dir(to)) // otherwise a later write could be durable before the rename
}

// ResetStaging creates the staging directory and removes the temporary files that a killed process left in it.
func (w Writer) ResetStaging() error {
	dir, prefix := filepath.Split(w.StagingPrefix)
	if err := w.MkdirAll(filepath.Clean(dir)); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			err = errors.Join(err, w.FS.Remove(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}

// RemoveFile durably removes the file at path, if it exists.
func (w Writer) RemoveFile(path string) error {
	if err := w.FS.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return w.FS.SyncDir(filepath.Dir(path))
}

// MkdirAll durably creates dir and its missing parents.
func (w Writer) MkdirAll(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	parent := filepath.Dir(dir)
	if parent != dir {
		if err := w.MkdirAll(parent); err != nil {
			return err
		}
	}
	if err := w.FS.Mkdir(dir); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return w.FS.SyncDir(parent)
}

// ReplaceFile writes an output file that the user named. It follows a symbolic
// link, keeps the mode of an existing file, and writes directly to a pipe or device.
func ReplaceFile(path string, data []byte) error {
	fileSystem := Shared
	if info, err := os.Stat(path); err == nil {
		if fileSystem.FileMode = info.Mode(); !info.Mode().IsRegular() {
			return os.WriteFile(path, data, 0)
		}
	}
	resolvedPath, _ := filepath.EvalSymlinks(path) // empty if path does not exist
	target := cmp.Or(resolvedPath, path)
	w := Writer{FS: fileSystem, StagingPrefix: filepath.Join(filepath.Dir(target), ".tokenlake-")}
	err := w.MkdirAll(filepath.Dir(target))
	if err == nil {
		err = w.WriteFile(target, data)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok { // its path may be that of the temporary file
		return fmt.Errorf("write %s: %w", path, pathErr.Err)
	}
	return err
}
