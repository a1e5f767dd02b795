// Package export writes a pseudonymized copy of a lake for a team directory, and
// validates that an import does not mix such a copy with its original.
package export

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tokenlake/tokenlake/internal/atomicfile"
	"github.com/tokenlake/tokenlake/pipeline/config"
	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/pipeline/lake/parquetfile"
	"github.com/tokenlake/tokenlake/schema"
)

// Options configure an export.
type Options struct {
	User         string                // "" for a pseudonym
	Host         string                // distinguishes the exports of copies of a lake; never revealed
	Since        time.Time             // zero for all rows
	Show         []schema.ExportPolicy // columns with these policies are exported unchanged
	PricedNames  []string              // the models and providers of the price table, which are revealed
	ProjectRules []config.ProjectRule
	Now          time.Time
	FS           atomicfile.FileSystem // nil for atomicfile.Shared
}

// Result describes what an export wrote.
type Result struct {
	User      string `json:"user"`
	Owner     string `json:"owner"`
	FileCount int    `json:"files"`
	RowCount  int    `json:"rows"`
	CallCount int    `json:"calls"`
	// ExcludedTotalCount is the number of client totals that began before Options.Since.
	ExcludedTotalCount int `json:"client_totals_left_out"`
	// MissingFiles are the files that the lake has lost. The export's metadata records their number.
	MissingFiles []string `json:"-"`
}

// Write exports the rows of w to directory, and replaces the same owner's earlier export.
//
// Each lake file yields one file with a stable name. A copy tool therefore
// overwrites the older version, and no mix of old and new files repeats a key.
func Write(ctx context.Context, w *lake.Writer, directory string, options Options) (*Result, error) {
	directory, err := filepath.Abs(directory)
	if err != nil {
		return nil, err
	}
	if err := rejectDirectoryInLake(directory); err != nil {
		return nil, err
	}
	e, err := newExporter(w, directory, options)
	if err != nil {
		return nil, err
	}
	if err := e.writeFiles(ctx); err != nil {
		return nil, err
	}
	e.result.FileCount, e.result.ExcludedTotalCount = len(e.metadata.Sizes), e.cutoff.excludedTotalCount
	return &e.result, nil
}

func rejectDirectoryInLake(directory string) error {
	for ancestor := directory; ; ancestor = filepath.Dir(ancestor) {
		if lake.IsLake(ancestor) {
			return fmt.Errorf("%s is a lake: export to a directory outside it, or merge lakes with ingest import", ancestor)
		}
		if ancestor == filepath.Dir(ancestor) {
			return nil
		}
	}
}

type exporter struct {
	source      *lake.Writer
	destination *lake.Lake
	files       atomicfile.Writer
	redactor    *rowRedactor
	cutoff      *cutoff
	projects    *projectCollector
	metadata    lake.Export
	result      Result
}

func newExporter(w *lake.Writer, directory string, options Options) (*exporter, error) {
	secret, secretErr := w.LoadExportSecret()
	words, vocabularyErr := loadVocabulary(options.PricedNames)
	cutoff, cutoffErr := newCutoff(w.Lake, schema.NewTime(options.Since))
	missingFiles, missingErr := w.ListMissingFiles()
	lakePath, pathErr := filepath.EvalSymlinks(w.Dir)
	if err := cmp.Or(secretErr, vocabularyErr, cutoffErr, missingErr, pathErr); err != nil {
		return nil, err
	}
	p := newPseudonymizer(secret)
	lineage := p.computeLineage(options.User)
	// A copy of the lake has the same secret, and differs in its host or its path.
	owner := p.computeShortHash("location", lineage+"\x00"+options.Host+"\x00"+lakePath)
	user := cmp.Or(options.User, "user-"+lineage[:6])
	return &exporter{
		source: w, destination: &lake.Lake{Dir: directory}, cutoff: cutoff, projects: newProjectCollector(options.ProjectRules),
		files: atomicfile.Writer{
			FS:            cmp.Or[atomicfile.FileSystem](options.FS, atomicfile.Shared),
			StagingPrefix: filepath.Join(directory, lake.StagingDir, owner+"-"),
		},
		redactor: &rowRedactor{textRedactor: textRedactor{p, words}, user: user, shownPolicies: options.Show},
		metadata: lake.Export{
			Owner: owner, Lineage: lineage, User: user, ExportedAt: options.Now.UTC(), LastIngestAt: w.ReadLastIngestTime(),
			Since: options.Since.UTC(), MissingFileCount: len(missingFiles), Format: lake.GetCurrentFormat(),
			Sizes: map[string]int64{}, Checksums: map[string]lake.Checksum{},
		},
		result: Result{User: user, Owner: owner, MissingFiles: missingFiles},
	}, nil
}

func (e *exporter) writeFiles(ctx context.Context) error {
	files, err := e.source.ListAllFiles()
	if err != nil {
		return err
	}
	// Without the metadata directory, a partial export would be opened as a lake.
	if err := errors.Join(e.files.MkdirAll(filepath.Join(e.destination.Dir, lake.ExportsDir)), e.files.ResetStaging()); err != nil {
		return err
	}
	for _, file := range files {
		if err := cmp.Or(ctx.Err(), e.exportFile(file)); err != nil {
			return err
		}
	}
	if err := e.exportDirectories(); err != nil {
		return err
	}
	data, err := json.MarshalIndent(e.metadata, "", "  ")
	if err != nil {
		return err
	}
	if err := e.files.WriteFile(e.getMetadataPath(e.metadata.Owner), append(data, '\n')); err != nil {
		return err
	}
	return e.removeSupersededFiles()
}

func (e *exporter) getMetadataPath(owner string) string {
	return filepath.Join(e.destination.Dir, lake.ExportsDir, owner+".json")
}

func (e *exporter) exportFile(file lake.File) error {
	rows, err := e.source.ReadRows(file)
	if err != nil {
		return err
	}
	e.projects.addEvidence(file.Table, rows)
	if file.Table == schema.Directories {
		return nil // exportDirectories replaces it
	}
	if rows = slices.DeleteFunc(rows, func(row schema.Row) bool { return e.cutoff.isExcluded(file.Table, row) }); len(rows) == 0 {
		return nil
	}
	e.projects.addExportedRows(file, rows)
	e.redactor.redactRows(file, rows)
	return e.writeRows(file, rows)
}

func (e *exporter) writeRows(file lake.File, rows []schema.Row) error {
	data, err := parquetfile.Encode(file.Table, rows)
	if err != nil {
		return err
	}
	file.Name = e.metadata.Owner + "-" + e.redactor.computeShortHash("file", file.Name) + ".parquet"
	e.metadata.AddFile(file, data)
	if e.result.RowCount += len(rows); file.Table == schema.UsageEvents {
		e.result.CallCount += len(rows)
	}
	if oldData, err := os.ReadFile(e.destination.Path(file)); err == nil && slices.Equal(oldData, data) {
		return nil // preserves the modification time, so that a copy tool skips the file
	}
	return e.files.WriteFile(e.destination.Path(file), data)
}

// removeSupersededFiles removes the owner's unlisted files, and the format 1 export whose owner is the lineage.
func (e *exporter) removeSupersededFiles() error {
	files, err := e.destination.ListAllFiles()
	for _, file := range files {
		owner := lake.ParseOwner(file)
		if _, isListed := e.metadata.Sizes[file.ExportPath()]; !isListed && (owner == e.metadata.Owner || owner == e.metadata.Lineage) {
			err = errors.Join(err, e.files.RemoveFile(e.destination.Path(file)))
		}
	}
	return errors.Join(err, e.files.RemoveFile(e.getMetadataPath(e.metadata.Lineage)))
}
