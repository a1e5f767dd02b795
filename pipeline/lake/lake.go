// Package lake keeps rows in partitioned Parquet files:
//
//	<lake>/<table>/source=<s>/month=<YYYY-MM>/<lake id>-<n>.parquet
//	<lake>/_state/   locks, metadata, manifest, journal, cursors, key indexes, run log
//	<lake>/_tmp/     staged files
//	<lake>/_damaged/ files that Repair has quarantined
//
// A key is in one file of its table and never moves to another, because a reader
// between the two renames of a move would see it twice or not at all. Every change
// is a transaction, which a journal makes atomic. The manifest lists the result, so
// that a file which is deleted, replaced or copied by another program is detected.
package lake

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/lake/parquetfile"
	"github.com/tokenlake/tokenlake/schema"
)

const (
	stateDir     = "_state"
	metadataFile = "lake.json"
)

// StagingDir is the directory of files being written. It is outside the table
// directories, because pandas and DuckDB read every file in those.
const StagingDir = "_tmp"

// ErrNoLake is returned for a directory that holds no lake.
var ErrNoLake = errors.New("no lake")

// Lake is a lake opened for reading.
type Lake struct {
	Dir string // absolute
	Metadata
	Team *Team // nil unless the directory holds exports
}

// Metadata is the content of metadataFile.
type Metadata struct {
	ID string `json:"id"`
	Format
}

// Open opens the lake, or the team directory, in dir.
func Open(dir string) (*Lake, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	l := &Lake{Dir: dir}
	data, err := os.ReadFile(l.statePath(metadataFile))
	if errors.Is(err, fs.ErrNotExist) {
		if l.Team = l.readTeam(); l.Team != nil {
			return l, nil
		}
		return l, l.checkHasTables()
	}
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, &l.Metadata); err != nil {
		return nil, fmt.Errorf("%s is damaged (%w): remove it and run ingest, which loses no row", l.statePath(metadataFile), err)
	}
	return l, nil
}

// checkHasTables accepts a directory of tables without a metadata file.
func (l *Lake) checkHasTables() error {
	for _, table := range schema.Tables {
		if _, err := os.Stat(filepath.Join(l.Dir, table.Name)); err == nil {
			return nil
		}
	}
	return fmt.Errorf("%w at %s", ErrNoLake, l.Dir)
}

// GetResultCacheDirectory returns the directory in which reports cache the results of their queries.
func (l *Lake) GetResultCacheDirectory() string { return l.statePath("results") }

func (l *Lake) statePath(elem ...string) string {
	return filepath.Join(l.Dir, stateDir, filepath.Join(elem...))
}

// File is one Parquet file of a table.
type File struct {
	Table        *schema.Table
	Source       string
	Month        string
	Name         string
	Subdirectory string // the subdirectory of a team directory that contains its export, if any
}

// RelativePath returns the file's path within the lake.
func (f File) RelativePath() string {
	return filepath.Join(f.Subdirectory, f.Table.Name, "source="+f.Source, "month="+f.Month, f.Name)
}

// getSlashPath returns RelativePath with forward slashes, as in the manifest.
func (f File) getSlashPath() string { return filepath.ToSlash(f.RelativePath()) }

// parseSlashPath is the inverse of File.getSlashPath. It returns false if path is not a file of table.
func parseSlashPath(table *schema.Table, path string) (file File, ok bool) {
	file.Table = table
	if path, ok = strings.CutPrefix(path, table.Name+"/source="); ok {
		file.Source, path, _ = strings.Cut(path, "/month=")
		file.Month, file.Name, ok = strings.Cut(path, "/")
	}
	return file, ok
}

func (l *Lake) resolvePath(slashPath string) string {
	return filepath.Join(l.Dir, filepath.FromSlash(slashPath))
}

// Path returns the file's absolute path.
func (l *Lake) Path(f File) string { return filepath.Join(l.Dir, f.RelativePath()) }

// ListFiles lists a table's files by source, month and name. Of a team directory it
// lists those that belong to its exports.
func (l *Lake) ListFiles(table *schema.Table) ([]File, error) {
	if l.Team != nil {
		return l.Team.listFiles(table), nil
	}
	return l.listTableFiles("", table)
}

func (l *Lake) listTableFiles(subdirectory string, table *schema.Table) ([]File, error) {
	sources, err := listNames(filepath.Join(l.Dir, subdirectory, table.Name), "source=", "")
	var files []File
	for _, name := range sources {
		more, listErr := l.listSourceFiles(subdirectory, table, strings.TrimPrefix(name, "source="))
		files, err = append(files, more...), errors.Join(err, listErr)
	}
	return files, err
}

// listFilesIn lists the files of all tables.
func (l *Lake) listFilesIn(subdirectory string) (files []File, err error) {
	for _, table := range schema.Tables {
		more, listErr := l.listTableFiles(subdirectory, table)
		files, err = append(files, more...), errors.Join(err, listErr)
	}
	return files, err
}

func (l *Lake) listSourceFiles(subdirectory string, table *schema.Table, source string) ([]File, error) {
	dir := filepath.Join(l.Dir, subdirectory, table.Name, "source="+source)
	months, err := listNames(dir, "month=", "")
	var files []File
	for _, month := range months {
		found, listErr := listNames(filepath.Join(dir, month), "", ".parquet")
		err = errors.Join(err, listErr)
		for _, name := range found {
			files = append(files, File{table, source, strings.TrimPrefix(month, "month="), name, subdirectory})
		}
	}
	return files, err
}

// listNames returns the names in dir with prefix and suffix, except hidden ones. A missing directory has none.
func listNames(dir, prefix, suffix string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var found []string
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, prefix) && strings.HasSuffix(name, suffix) && name[0] != '.' {
			found = append(found, name)
		}
	}
	return found, err
}

// ErrDamaged indicates a lake file that cannot be decoded. It stops a run, because
// treating the file as empty would duplicate its rows or overwrite their only copy.
var ErrDamaged = errors.New("damaged lake file")

// ReadRows returns the rows of file. Columns that the file lacks are null.
func (l *Lake) ReadRows(file File) ([]schema.Row, error) {
	data, err := os.ReadFile(l.Path(file))
	if err != nil {
		return nil, err
	}
	rows, err := parquetfile.Decode(file.Table, data)
	return rows, l.wrapFileError(file, err)
}

// wrapFileError adds the path of file to an error about its contents.
func (l *Lake) wrapFileError(file File, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, ErrNewerFormat):
		return fmt.Errorf("%s: %w", l.Path(file), err)
	default:
		return fmt.Errorf("%w %s: %w", ErrDamaged, l.Path(file), err)
	}
}

// ListAllFiles lists the files of all tables in l.Dir itself, whether or not an export lists them.
func (l *Lake) ListAllFiles() ([]File, error) { return l.listFilesIn("") }
