package lake

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/lake/parquetfile"
	"github.com/tokenlake/tokenlake/schema"
)

// ExportsDir is the directory that holds the metadata of the exports beside it.
const ExportsDir = "_exports"

// Export is the metadata of one export, stored in _exports/<owner>.json. A file is
// read only if its export lists it, because copy tools do not delete older files.
type Export struct {
	// Owner identifies a user name and one copy of a lake. It is the prefix of each file name.
	Owner string `json:"owner"`
	// Lineage is the same for all copies of the lake. In format 1 it is absent, and was used as the Owner.
	Lineage      string    `json:"lineage,omitempty"`
	User         string    `json:"user"`
	ExportedAt   time.Time `json:"exported_at"`
	LastIngestAt time.Time `json:"last_ingest_at,omitzero"`
	Since        time.Time `json:"since,omitzero"`
	// MissingFileCount is the number of files that the lake had lost when it was exported.
	MissingFileCount int `json:"missing_lake_files,omitempty"`
	Format
	Sizes     map[string]int64    `json:"files"`     // by File.ExportPath
	Checksums map[string]Checksum `json:"checksums"` // by File.ExportPath; absent in format 1

	metadataPath string // relative to the team directory
	files        []File // those that passed verification
}

// AddFile lists file, whose content is data, in the export.
func (e *Export) AddFile(file File, data []byte) {
	e.Sizes[file.ExportPath()], e.Checksums[file.ExportPath()] = int64(len(data)), computeChecksum(data)
}

// verifyFile returns an error unless data is the content that the export lists for file.
func (e *Export) verifyFile(file File, data []byte) error {
	checksum, hasChecksum := e.Checksums[file.ExportPath()]
	if int64(len(data)) != e.Sizes[file.ExportPath()] || hasChecksum && checksum != computeChecksum(data) {
		return fmt.Errorf("it is damaged, truncated or from another export of %s; copy or write that export again", e.User)
	}
	if !hasChecksum {
		return parquetfile.Validate(file.Table, data)
	}
	return nil
}

// ExportPath returns the path by which an export lists the file.
func (f File) ExportPath() string {
	f.Subdirectory = ""
	return filepath.ToSlash(f.RelativePath())
}

// ParseOwner returns the owner of an export's file.
func ParseOwner(file File) string {
	owner, _, _ := strings.Cut(file.Name, "-")
	return owner
}

// Team is a directory that holds exports, side by side or in subdirectories at any depth.
type Team struct {
	Exports    []*Export // each owner's newest, by user name and then newest first
	Problems   []Problem // the reasons why a report may lack rows
	Superseded []Problem // files that their owner's newest export does not list
}

func (t *Team) listFiles(table *schema.Table) (files []File) {
	for _, e := range t.Exports {
		for _, file := range e.files {
			if file.Table == table {
				files = append(files, file)
			}
		}
	}
	return files
}

func (t *Team) addProblem(kind, path, detail string) {
	t.Problems = append(t.Problems, Problem{Kind: kind, Path: path, Detail: detail})
}

// rejectTeamDirectory returns an error if a new lake in dir would contain exports.
func rejectTeamDirectory(dir string) error {
	if !IsLake(dir) && scanTeamDirectory(dir).hasExports {
		return fmt.Errorf("%s holds exports, which are read-only: pass your own lake as --lake", dir)
	}
	return nil
}

// IsLake reports whether dir has the metadata file of a lake.
func IsLake(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, stateDir, metadataFile))
	return err == nil
}

// readTeam finds the exports in l.Dir and verifies their files. It returns nil if there is no export.
func (l *Lake) readTeam() *Team {
	scan := scanTeamDirectory(l.Dir)
	if !scan.hasExports {
		return nil
	}
	t := &Team{Problems: scan.problems}
	exportsByOwner := t.selectNewestExports(l.Dir, scan.metadataPaths)
	filesByExport := t.assignFiles(exportsByOwner, scan.parquetPaths)
	for _, e := range t.Exports {
		t.verifyExport(l, e, filesByExport[e])
	}
	return t
}

// selectNewestExports sets t.Exports. It returns, for each owner, the export that represents it.
func (t *Team) selectNewestExports(root string, metadataPaths []string) map[string]*Export {
	var exports []*Export
	for _, path := range metadataPaths {
		e := &Export{metadataPath: path}
		if data, err := os.ReadFile(filepath.Join(root, path)); err != nil {
			t.addProblem(ProblemUnreadable, path, errors.Unwrap(err).Error())
		} else if json.Unmarshal(data, e) != nil || e.Owner == "" || e.Sizes == nil {
			t.addProblem(ProblemDamaged, path, "it is not the metadata of an export")
		} else {
			exports = append(exports, e)
		}
	}
	slices.SortStableFunc(exports, func(a, b *Export) int {
		return cmp.Or(cmp.Compare(a.User, b.User), b.ExportedAt.Compare(a.ExportedAt), cmp.Compare(b.Lineage, a.Lineage), cmp.Compare(a.Owner, b.Owner))
	})
	exportsByOwner := map[string]*Export{}
	for _, e := range exports {
		if exportsByOwner[e.Owner] != nil {
			continue
		}
		t.Exports, exportsByOwner[e.Owner] = append(t.Exports, e), e
		if e.Lineage != "" && exportsByOwner[e.Lineage] == nil {
			exportsByOwner[e.Lineage] = e // supersedes an older export in format 1
		}
	}
	return exportsByOwner
}

// assignFiles returns the files that each export lists, and records the others as superseded or as problems.
func (t *Team) assignFiles(exportsByOwner map[string]*Export, parquetPaths []string) map[*Export][]File {
	filesByExport, unownedPaths := map[*Export][]File{}, map[string][]string{}
	for _, path := range parquetPaths {
		file := parseExportedPath(path)
		e := exportsByOwner[ParseOwner(file)]
		switch {
		case e == nil:
			unownedPaths[file.Subdirectory] = append(unownedPaths[file.Subdirectory], path)
		case file.Table != nil && e.Sizes[file.ExportPath()] > 0 && filepath.Join(file.Subdirectory, ExportsDir) == filepath.Dir(e.metadataPath):
			filesByExport[e] = append(filesByExport[e], file)
		default:
			t.Superseded = append(t.Superseded, Problem{Kind: ProblemStray, Path: path, Detail: "the newest export of " + e.User + " does not list it"})
		}
	}
	for _, directory := range slices.Sorted(maps.Keys(unownedPaths)) {
		paths := unownedPaths[directory]
		t.addProblem(ProblemStray, paths[0], fmt.Sprintf("no export in %s owns it (Parquet files without an owner: %d)", filepath.Join(directory, ExportsDir), len(paths)))
	}
	return filesByExport
}

// verifyExport sets e.files to those of files whose content is intact, and records what e lacks.
func (t *Team) verifyExport(l *Lake, e *Export, files []File) {
	if err := e.checkNotNewer("the export of " + e.User); err != nil {
		t.addProblem(ProblemNewerFormat, e.metadataPath, err.Error())
		return
	}
	if missingCount := len(e.Sizes) - len(files); missingCount > 0 {
		t.addProblem(ProblemIncomplete, e.metadataPath, fmt.Sprintf("%d of the %d files of %s are missing; copy that export again", missingCount, len(e.Sizes), e.User))
	}
	if e.MissingFileCount > 0 {
		t.addProblem(ProblemIncomplete, e.metadataPath, fmt.Sprintf(
			"the lake of %s was incomplete when it was exported (missing files: %d); run ingest verify on that lake, then export again", e.User, e.MissingFileCount))
	}
	for _, file := range files {
		if data, err := os.ReadFile(l.Path(file)); err != nil {
			t.addProblem(ProblemUnreadable, file.RelativePath(), errors.Unwrap(err).Error())
		} else if err := e.verifyFile(file, data); err != nil {
			t.addProblem(ProblemDamaged, file.RelativePath(), err.Error())
		} else {
			e.files = append(e.files, file)
		}
	}
}
