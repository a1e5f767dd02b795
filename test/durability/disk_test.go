package durability

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tokenlake/tokenlake/internal/atomicfile"
)

var errInjected = errors.New("injected fault")

// faultyFS fails one operation, or with isKill that operation and all later ones,
// as if the process had been killed. It also models what is durable: a
// file's contents once the file is synced, and a name once its directory is.
type faultyFS struct {
	root        string
	failingStep int // counted from 1; 0 for never
	isKill      bool

	mu             sync.Mutex
	stepCount      int
	failed         string // the operation that failed
	names, durable map[string]*inode
}

type inode struct {
	isDir        bool
	data, synced []byte
}

// newFaultyFS treats everything below root as durable.
func newFaultyFS(root string, failingStep int, isKill bool) *faultyFS {
	d := &faultyFS{root: root, failingStep: failingStep, isKill: isKill, names: map[string]*inode{}}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path) // a directory has none
		d.names[path] = &inode{entry.IsDir(), data, data}
		return err
	})
	d.durable = maps.Clone(d.names)
	return d
}

func (d *faultyFS) isDead() bool { return d.isKill && d.failed != "" }

// runStep runs operation, unless a fault is injected at this step.
func (d *faultyFS) runStep(name, path string, operation func() error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.isDead() {
		return errInjected
	}
	if d.stepCount++; d.stepCount == d.failingStep {
		d.failed = name + " " + strings.TrimPrefix(path, d.root)
		return errInjected
	}
	return operation()
}

func (d *faultyFS) Create(path string) (file atomicfile.File, err error) {
	err = d.runStep("create", path, func() error {
		f, err := atomicfile.Private.Create(path)
		if err == nil {
			d.names[path] = &inode{}
			file = &faultyFile{d, path, f, d.names[path]}
		}
		return err
	})
	return file, err
}

func (d *faultyFS) Mkdir(path string) error {
	return d.runStep("mkdir", path, func() error {
		if d.names[path] == nil {
			d.names[path] = &inode{isDir: true}
		}
		return os.Mkdir(path, 0o700)
	})
}

func (d *faultyFS) Rename(from, to string) error {
	return d.runStep("rename", to, func() error {
		d.names[to] = d.names[from]
		delete(d.names, from)
		return os.Rename(from, to)
	})
}

func (d *faultyFS) Remove(path string) error {
	return d.runStep("remove", path, func() error {
		delete(d.names, path)
		return os.Remove(path)
	})
}

func (d *faultyFS) SyncDir(dir string) error {
	return d.runStep("sync", dir, func() error {
		maps.DeleteFunc(d.durable, func(path string, _ *inode) bool { return filepath.Dir(path) == dir })
		for path, node := range d.names {
			if filepath.Dir(path) == dir {
				d.durable[path] = node
			}
		}
		return nil
	})
}

type faultyFile struct {
	fileSystem *faultyFS
	path       string
	file       atomicfile.File
	node       *inode
}

// Write takes two steps, so that a fault can leave half.
func (f *faultyFile) Write(data []byte) (n int, err error) {
	for _, half := range [][]byte{data[:len(data)/2], data[len(data)/2:]} {
		if err := f.fileSystem.runStep("write", f.path, func() error {
			f.node.data = append(f.node.data, half...)
			_, err := f.file.Write(half)
			return err
		}); err != nil {
			return n, err
		}
		n += len(half)
	}
	return n, nil
}

func (f *faultyFile) Sync() error {
	return f.fileSystem.runStep("sync", f.path, func() error {
		f.node.synced = f.node.data
		return nil
	})
}

func (f *faultyFile) Close() error {
	return errors.Join(f.file.Close(), f.fileSystem.runStep("close", f.path, func() error { return nil }))
}

// A powerFailure selects the unsynced changes that persist.
type powerFailure struct {
	name      string
	keepsName func(path string) bool
	keepsData bool
}

var powerFailures = []powerFailure{
	{"keeps names and no contents", func(string) bool { return true }, false},
	{"keeps the state and not the tables", func(path string) bool { return strings.Contains(path, "_state") }, true},
	{"keeps the tables and not the state", func(path string) bool { return !strings.Contains(path, "_state") }, true},
}

// copyAfter returns a directory with the contents of the root after failure.
func (d *faultyFS) copyAfter(t *testing.T, failure powerFailure) string {
	copyDir := t.TempDir()
	exists := map[string]bool{d.root: true}
	paths := slices.Concat(slices.Collect(maps.Keys(d.names)), slices.Collect(maps.Keys(d.durable)))
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		node := d.durable[path]
		if failure.keepsName(path) {
			node = d.names[path]
		}
		if node == nil || !exists[filepath.Dir(path)] {
			continue
		}
		exists[path] = true
		switch target := filepath.Join(copyDir, strings.TrimPrefix(path, d.root)); {
		case node.isDir:
			requireNoError(t, os.Mkdir(target, 0o700))
		case failure.keepsData:
			requireNoError(t, os.WriteFile(target, node.data, 0o600))
		default:
			requireNoError(t, os.WriteFile(target, node.synced, 0o600))
		}
	}
	return copyDir
}
