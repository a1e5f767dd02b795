package lake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/lake/parquetfile"
	"github.com/tokenlake/tokenlake/schema"
)

// The values of Problem.Kind.
const (
	ProblemDamaged        = "damaged"         // the file cannot be decoded, or fails its embedded checksum
	ProblemUnreadable     = "unreadable"      // reading the file returns an error
	ProblemMissing        = "gone"            // the lake lacks rows of a file that it published
	ProblemChanged        = "changed"         // the file is valid, and is not the published version
	ProblemUnlisted       = "unlisted"        // the file is valid, and the manifest does not list it
	ProblemDuplicateKeys  = "duplicate-keys"  // the file repeats keys
	ProblemMissingColumns = "missing-columns" // the file lacks columns that the others have
	ProblemStray          = "stray"           // tokenlake does not read the file, and other tools would
	ProblemNewerFormat    = "newer-format"    // a later tokenlake wrote the file
	ProblemIncomplete     = "incomplete"      // some files of an export are missing
)

// Problem is an error in one file.
type Problem struct {
	Kind   string `json:"kind"`
	Path   string `json:"file"` // relative to the lake
	Detail string `json:"detail"`
}

// VerifyResult is the result of Verify.
type VerifyResult struct {
	FormatVersion int       `json:"format_version"`
	Files         int       `json:"files"`
	Rows          int       `json:"rows"`
	Problems      []Problem `json:"problems"`
}

// Verify decodes every file, and checks the checksums and the uniqueness of keys. It changes nothing.
func (l *Lake) Verify(ctx context.Context) (*VerifyResult, error) {
	if err := l.checkNotNewer("the lake at " + l.Dir); err != nil {
		return nil, err
	}
	release, err := l.AcquireReadLock()
	if err != nil {
		return nil, err
	}
	defer release()
	v := &verifier{Lake: l, result: VerifyResult{FormatVersion: cmp.Or(l.FormatVersion, schema.FormatVersion), Problems: []Problem{}}}
	if v.manifest, err = l.ReadManifest(); err != nil {
		return nil, err
	}
	if err := v.verifyPresence(); err != nil {
		return nil, err
	}
	for _, table := range schema.Tables {
		if err := v.verifyTable(ctx, table); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(v.result.Problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Detail, b.Detail))
	})
	return &v.result, nil
}

type verifier struct {
	*Lake
	manifest *Manifest
	result   VerifyResult
}

func (v *verifier) addProblem(kind, slashPath, detail string) {
	v.result.Problems = append(v.result.Problems, Problem{Kind: kind, Path: filepath.FromSlash(slashPath), Detail: detail})
}

// verifyPresence finds missing files and stray files.
func (v *verifier) verifyPresence() error {
	if v.Team != nil {
		v.result.Problems = slices.Concat(v.result.Problems, v.Team.Problems, v.Team.Superseded)
		return nil
	}
	missing, err := v.manifest.ListMissingFiles()
	for _, path := range missing {
		v.addProblem(ProblemMissing, path, "a published version was deleted or replaced, and its rows have not been restored")
	}
	for _, table := range schema.Tables {
		err = errors.Join(err, v.findStrayFiles(table))
	}
	return err
}

func (v *verifier) findStrayFiles(table *schema.Table) error {
	return fs.WalkDir(os.DirFS(v.Dir), table.Name, func(slashPath string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil || !entry.Type().IsRegular() || entry.Name()[0] == '.' {
			return err
		}
		if isTableFile, _ := path.Match(table.Name+"/source=*/month=*/*.parquet", slashPath); !isTableFile {
			v.addProblem(ProblemStray, slashPath, "the file is not part of the table")
		}
		return nil
	})
}

func (v *verifier) verifyTable(ctx context.Context, table *schema.Table) (err error) {
	files, err := v.ListFiles(table)
	if len(files) == 0 || err != nil {
		return err
	}
	finder, err := newDuplicateFinder()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, finder.close()) }()
	for _, file := range files {
		if err := cmp.Or(ctx.Err(), finder.addKeys(file, v.verifyFile(file))); err != nil {
			return err
		}
	}
	duplicateCounts, err := finder.countDuplicates()
	for pair, count := range duplicateCounts {
		if v.Team == nil || ParseOwner(pair.first) == ParseOwner(pair.second) { // exports may overlap
			v.addProblem(ProblemDuplicateKeys, pair.second.getSlashPath(), fmt.Sprintf("%d of its keys are also in %s", count, pair.first.RelativePath()))
		}
	}
	return err
}

// verifyFile returns the rows of file, or nil if it cannot be decoded.
func (v *verifier) verifyFile(file File) []schema.Row {
	v.result.Files++
	slashPath := file.getSlashPath()
	data, err := os.ReadFile(v.Path(file))
	if err != nil {
		v.addProblem(ProblemUnreadable, slashPath, errors.Unwrap(err).Error())
		return nil
	}
	rows, err := parquetfile.Decode(file.Table, data)
	if err != nil {
		kind := ProblemDamaged
		if errors.Is(err, ErrNewerFormat) {
			kind = ProblemNewerFormat
		}
		v.addProblem(kind, slashPath, err.Error())
		return nil
	}
	switch err := v.manifest.checkContents(file, data); {
	case errors.Is(err, ErrUnlisted):
		v.addProblem(ProblemUnlisted, slashPath, "the lake did not publish this file")
	case errors.Is(err, ErrChanged):
		v.addProblem(ProblemChanged, slashPath, "the file is not the version that the lake published")
	case err != nil:
		v.addProblem(ProblemDamaged, slashPath, "the checksum does not match the manifest")
	}
	if missing := parquetfile.FindMissingColumns(file.Table, data); len(missing) > 0 && v.HasAllColumns(file.Table) {
		v.addProblem(ProblemMissingColumns, slashPath, "the file lacks "+strings.Join(missing, ", "))
	}
	v.result.Rows += len(rows)
	return rows
}
