package lake

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"runtime"
	"slices"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"github.com/tokenlake/tokenlake/pipeline/lake/parquetfile"
)

const manifestFile = "manifest.json"

var (
	// ErrUnlisted indicates a table file that the manifest does not list, such as a sync tool's conflicted copy.
	ErrUnlisted = errors.New("unlisted lake file")
	// ErrChanged indicates a valid table file whose checksum differs from the manifest's, such as an older version.
	ErrChanged = errors.New("changed lake file")
)

// Checksum is the XXH3 hash of all bytes of a file, as 16 hexadecimal digits.
type Checksum string

func computeChecksum(data []byte) Checksum { return Checksum(fmt.Sprintf("%016x", xxh3.Hash(data))) }

// fileEntry describes the published version of a file.
type fileEntry struct {
	Checksum Checksum `json:"checksum"`
	// A file with this size and modification time is assumed unchanged until it is read.
	Size         int64 `json:"size"`
	ModTimeNanos int64 `json:"mtime_ns"`
	RowCount     int   `json:"rows"`
	// IntegerSum is sumIntegers of the rows, which shows whether lost rows have been restored with their counts.
	IntegerSum int64 `json:"integer_sum"`
}

func (e fileEntry) matchesStat(info fs.FileInfo) bool {
	return info.Size() == e.Size && info.ModTime().UnixNano() == e.ModTimeNanos
}

// manifestData is the content of manifestFile.
type manifestData struct {
	Files  map[string]fileEntry `json:"files"` // by File.getSlashPath
	Losses []loss               `json:"losses,omitempty"`
}

// computeDigest returns a hash of the paths and checksums of the files.
func (m *manifestData) computeDigest() (digest uint64) {
	for path, entry := range m.Files {
		digest += xxh3.HashString(path + string(entry.Checksum))
	}
	return digest
}

// Manifest lists the files that a lake has published, with their checksums.
//
// A team directory, a format 1 lake and a lake that has lost its state have no
// stored manifest. Their files are checked against their embedded checksums only.
type Manifest struct {
	manifestData
	lake     *Lake
	isStored bool
}

// ReadManifest returns the lake's manifest. It describes the files for as long
// as the caller holds the lock of AcquireReadLock.
func (l *Lake) ReadManifest() (*Manifest, error) {
	m := &Manifest{lake: l}
	data, err := readOptionalFile(l.statePath(manifestFile))
	if err != nil {
		return nil, err
	}
	// An invalid manifest counts as absent, and the next ingest rebuilds it.
	if m.isStored = json.Unmarshal(data, &m.manifestData) == nil && m.Files != nil; m.isStored {
		return m, nil
	}
	m.manifestData = manifestData{Files: map[string]fileEntry{}}
	m.Losses, err = l.readFormat1Losses()
	return m, err
}

// readOptionalFile returns no data and no error if path does not exist.
func readOptionalFile(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// GetChecksum returns the checksum with which file was published, if the manifest lists it.
func (m *Manifest) GetChecksum(file File) (checksum Checksum, isListed bool) {
	entry, isListed := m.Files[file.getSlashPath()]
	return entry.Checksum, isListed
}

// ListMissingFiles returns the sorted paths of the published files whose rows the lake may lack:
// those that do not exist, and those whose rows a writer has not been able to restore.
func (m *Manifest) ListMissingFiles() ([]string, error) {
	missing := map[string]bool{}
	for _, loss := range m.Losses {
		missing[loss.Path] = true
	}
	for path := range m.Files {
		if _, err := os.Stat(m.lake.resolvePath(path)); errors.Is(err, fs.ErrNotExist) {
			missing[path] = true
		} else if err != nil {
			return nil, err
		}
	}
	return slices.Sorted(maps.Keys(missing)), nil
}

// CheckFiles reads files and verifies their checksums. The error wraps ErrUnlisted,
// ErrChanged or ErrDamaged, and names the file and the command that repairs it.
func (m *Manifest) CheckFiles(files []File) error {
	if m.lake.Team != nil {
		return nil // Open has checked the files of each export
	}
	var checks errgroup.Group
	checks.SetLimit(runtime.GOMAXPROCS(0))
	for _, file := range files {
		checks.Go(func() error {
			data, err := os.ReadFile(m.lake.Path(file))
			if err != nil {
				return err
			}
			return m.checkContents(file, data)
		})
	}
	err := checks.Wait()
	switch {
	case errors.Is(err, ErrDamaged):
		return fmt.Errorf("%w; run `ingest verify --repair`, and then `ingest`", err)
	case errors.Is(err, ErrUnlisted), errors.Is(err, ErrChanged):
		return fmt.Errorf("%w; run `ingest`, which repairs the lake", err)
	default:
		return err
	}
}

// publishedNamePattern matches the names that Writer.formatFileName returns, for any lake ID.
var publishedNamePattern = regexp.MustCompile(`^[a-z0-9]+-[0-9]+\.parquet$`)

// checkContents returns nil if data is the published version of file.
func (m *Manifest) checkContents(file File, data []byte) error {
	expected, isListed := m.GetChecksum(file)
	actual := computeChecksum(data)
	if actual == expected {
		return nil
	}
	if err := parquetfile.Validate(file.Table, data); err != nil {
		return m.lake.wrapFileError(file, err)
	}
	info, err := os.Stat(m.lake.Path(file))
	switch {
	case err != nil:
		return err
	case isListed && m.Files[file.getSlashPath()].matchesStat(info): // nothing replaced the file, so this is corruption
		return m.lake.wrapFileError(file, fmt.Errorf("its checksum is %s, and the published version's is %s", actual, expected))
	case isListed:
		return fmt.Errorf("%w %s: its checksum is %s, and the published version's is %s", ErrChanged, m.lake.Path(file), actual, expected)
	case m.isStored || m.lake.Team == nil && !publishedNamePattern.MatchString(file.Name):
		return fmt.Errorf("%w %s: the lake did not publish it, so it may repeat rows", ErrUnlisted, m.lake.Path(file))
	default:
		return nil
	}
}

// ListMissingFiles returns Manifest.ListMissingFiles of the lake's current manifest.
func (l *Lake) ListMissingFiles() ([]string, error) {
	manifest, err := l.ReadManifest()
	if err != nil {
		return nil, err
	}
	return manifest.ListMissingFiles()
}
