package atomicfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
)

// FileSystem has the operations on which durability depends. Tests inject faults through it.
type FileSystem interface {
	// Create fails if path exists.
	Create(path string) (File, error)
	Mkdir(path string) error
	Rename(from, to string) error
	Remove(path string) error
	SyncDir(path string) error
}

// File is a file that is open for writing.
type File interface {
	io.WriteCloser
	Sync() error
}

// OS is the operating system's FileSystem. The umask applies to both modes.
type OS struct{ FileMode, DirMode fs.FileMode }

var (
	// Private creates files that only their owner can read.
	Private = OS{FileMode: 0o600, DirMode: 0o700}
	// Shared leaves permissions to the umask.
	Shared = OS{FileMode: 0o666, DirMode: 0o777}
)

func (o OS) Create(path string) (File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, o.FileMode)
}

func (o OS) Mkdir(path string) error    { return os.Mkdir(path, o.DirMode) }
func (OS) Rename(from, to string) error { return os.Rename(from, to) }
func (OS) Remove(path string) error     { return os.Remove(path) }

func (OS) SyncDir(path string) error {
	if runtime.GOOS == "windows" { // Windows cannot sync a directory
		return nil
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
