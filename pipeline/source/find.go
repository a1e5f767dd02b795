package source

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sync/errgroup"
)

// SharedDirectoryAdapter is an Adapter whose shallow roots also contain unrelated files.
// In those roots, a listing error is reported only if IsAdapterFile accepts its path.
type SharedDirectoryAdapter interface {
	IsAdapterFile(path string) bool
}

// DirectoryFilter is an Adapter whose roots contain large directories without logs.
// A subdirectory of a root is searched only if MatchesDirectory accepts its path.
type DirectoryFilter interface {
	MatchesDirectory(path string) bool
}

// FindFiles lists the adapter's files below each root. A path that cannot be listed
// is returned in failures, and does not affect the others.
func FindFiles(adapter Adapter, roots []Root) (trees []Tree, failures []*fs.PathError) {
	w := &walker{matchesFileName: adapter.MatchesFileName, matchesDirectory: func(string) bool { return true }}
	if filter, ok := adapter.(DirectoryFilter); ok {
		w.matchesDirectory = filter.MatchesDirectory
	}
	w.group.SetLimit(runtime.GOMAXPROCS(0))
	for _, root := range roots {
		if slices.ContainsFunc(trees, func(t Tree) bool { return t.Root == root }) {
			continue
		}
		trees = append(trees, w.searchRoot(root))
		if shared, ok := adapter.(SharedDirectoryAdapter); ok && root.Shallow {
			w.failures = slices.DeleteFunc(w.failures, func(failure *fs.PathError) bool { return !shared.IsAdapterFile(failure.Path) })
		}
		failures, w.failures = append(failures, w.failures...), nil
	}
	return trees, failures
}

type walker struct {
	matchesFileName  func(name string) bool
	matchesDirectory func(path string) bool
	group            errgroup.Group
	walkedDirs       []string // the resolved paths of the directories that were walked recursively

	mu           sync.Mutex
	files        []File
	pendingLinks []string // symbolic links to directories that have not been followed yet
	failures     []*fs.PathError
}

func (w *walker) searchRoot(root Root) Tree {
	info, err := os.Stat(root.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return Tree{Root: root}
	case err != nil:
		w.addFailure(root.Path, err)
	case !info.IsDir():
		w.addFile(root.Path, info)
	case root.Shallow:
		w.listDirectory(root.Path, false)
	default:
		w.pendingLinks = []string{root.Path}
		w.followLinks()
	}
	files := w.files
	w.files = nil
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return Tree{Root: root, Exists: true, Files: files}
}

// followLinks walks the target of each link, unless it has already been walked or
// is an ancestor of the link.
func (w *walker) followLinks() {
	for len(w.pendingLinks) > 0 {
		slices.Sort(w.pendingLinks)
		link := w.pendingLinks[0]
		w.pendingLinks = w.pendingLinks[1:]
		target, err := filepath.EvalSymlinks(link)
		if err != nil {
			w.addFailure(link, err)
			continue
		}
		linkDir, _ := filepath.EvalSymlinks(filepath.Dir(link)) // the parent of a resolvable link is resolvable
		if linkDir != target && IsWithin(linkDir, target) ||
			slices.ContainsFunc(w.walkedDirs, func(dir string) bool { return IsWithin(target, dir) }) {
			continue
		}
		w.walkedDirs = append(w.walkedDirs, target)
		w.listDirectory(link, true)
		_ = w.group.Wait() // errors are recorded by w.addFailure
	}
}

func (w *walker) listDirectory(dir string, isRecursive bool) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		w.addFailure(dir, err)
	}
	for _, entry := range entries {
		path := dir + string(filepath.Separator) + entry.Name()
		switch {
		case entry.Type()&fs.ModeSymlink != 0:
			w.addLink(path, isRecursive)
		case entry.IsDir() && isRecursive && w.matchesDirectory(path):
			if !w.group.TryGo(func() error { w.listDirectory(path, true); return nil }) {
				w.listDirectory(path, true)
			}
		case !entry.IsDir() && w.matchesFileName(entry.Name()):
			if info, err := entry.Info(); err == nil {
				w.addFile(path, info)
			} else if !errors.Is(err, fs.ErrNotExist) { // clients delete old logs at any time
				w.addFailure(path, err)
			}
		}
	}
}

func (w *walker) addLink(path string, isRecursive bool) {
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir():
		if isRecursive && w.matchesDirectory(path) {
			w.mu.Lock()
			w.pendingLinks = append(w.pendingLinks, path)
			w.mu.Unlock()
		}
	case !w.matchesFileName(filepath.Base(path)):
	case err != nil:
		w.addFailure(path, err)
	default:
		w.addFile(path, info)
	}
}

func (w *walker) addFile(path string, info fs.FileInfo) {
	if !info.Mode().IsRegular() {
		w.addFailure(path, errors.New("not a regular file")) // opening a named pipe would block
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.files = append(w.files, File{Path: path, Size: info.Size(), ModTime: info.ModTime()})
}

func (w *walker) addFailure(path string, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.failures = append(w.failures, NewPathError(path, err))
}

// NewPathError wraps err with path, without repeating a path that err already has.
func NewPathError(path string, err error) *fs.PathError {
	if inner, ok := errors.AsType[*fs.PathError](err); ok && inner.Path == path {
		err = inner.Err
	}
	return &fs.PathError{Op: "read", Path: path, Err: err}
}

// IsWithin reports whether path is dir or is below it.
func IsWithin(path, dir string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}
