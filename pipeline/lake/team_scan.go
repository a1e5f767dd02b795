package lake

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/schema"
)

// teamScan is the result of a recursive listing of a team directory. Its paths are relative to root.
type teamScan struct {
	root          string
	hasExports    bool // true if there is a directory named ExportsDir
	metadataPaths []string
	parquetPaths  []string
	problems      []Problem
	visited       map[string]bool // directories, by their paths with symbolic links resolved
}

func scanTeamDirectory(root string) *teamScan {
	scan := &teamScan{root: root, visited: map[string]bool{}}
	scan.visitDirectory(".")
	return scan
}

// visitDirectory follows symbolic links. It skips hidden entries, where sync tools keep deleted and partial files.
func (s *teamScan) visitDirectory(directory string) {
	resolvedPath, err := filepath.EvalSymlinks(filepath.Join(s.root, directory))
	if err != nil || s.visited[resolvedPath] {
		s.recordError(directory, err)
		return
	}
	s.visited[resolvedPath] = true
	isExportsDir := filepath.Base(directory) == ExportsDir
	s.hasExports = s.hasExports || isExportsDir
	entries, err := os.ReadDir(resolvedPath)
	s.recordError(directory, err)
	for _, entry := range entries {
		name := entry.Name()
		switch path := filepath.Join(directory, name); {
		case strings.HasPrefix(name, ".") || name == StagingDir || name == "lost+found":
		case s.isDirectory(path, entry):
			s.visitDirectory(path)
		case isExportsDir && filepath.Ext(name) == ".json":
			s.metadataPaths = append(s.metadataPaths, path)
		case filepath.Ext(name) == ".parquet":
			s.parquetPaths = append(s.parquetPaths, path)
		}
	}
}

func (s *teamScan) isDirectory(path string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.IsDir()
	}
	info, err := os.Stat(filepath.Join(s.root, path))
	s.recordError(path, err)
	return err == nil && info.IsDir()
}

func (s *teamScan) recordError(path string, err error) {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		s.problems = append(s.problems, Problem{Kind: ProblemUnreadable, Path: path, Detail: "it cannot be read (" + err.Error() + ")"})
	}
}

var exportedPathPattern = regexp.MustCompile(`^(?:(.*)/)?([^/]+)/source=([^/]+)/month=([^/]+)/[^/]+$`)

// parseExportedPath is the inverse of File.RelativePath. Table is nil if path is not in a partition of a known table.
func parseExportedPath(path string) File {
	file := File{Name: filepath.Base(path), Subdirectory: filepath.Dir(path)}
	if groups := exportedPathPattern.FindStringSubmatch(filepath.ToSlash(path)); groups != nil {
		file.Subdirectory, file.Source, file.Month = filepath.FromSlash(groups[1]), groups[3], groups[4]
		if i := slices.IndexFunc(schema.Tables, func(table *schema.Table) bool { return table.Name == groups[2] }); i >= 0 {
			file.Table = schema.Tables[i]
		}
	}
	return file
}
