// Package subagenttax reads the packs that "ingest measure" and subagent-tax write.
//
// A pack holds a report, captured requests and a manifest, any of which may be
// missing. Sizes are recomputed from the captures where those exist. Captures
// hold private instructions, so only sizes and names are stored.
package subagenttax

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/tokenlake/tokenlake/pipeline/measure/pack"
	"github.com/tokenlake/tokenlake/pipeline/source"
)

// Name is the source's name.
const Name = pack.FormatName

var (
	captureNamePattern    = regexp.MustCompile(`^\d{3,}-[a-z-]+\.json$`)
	trialDirectoryPattern = regexp.MustCompile(`^trial-(\d{1,6})$`)
)

// Adapter implements source.Adapter.
type Adapter struct{}

func (Adapter) Describe() source.Descriptor {
	return source.Descriptor{Name: Name, Version: 2}
}

// ListRoots returns nothing: a pack has no standard location, so the user names it.
func (Adapter) ListRoots(source.Env) []source.Root { return nil }

func (Adapter) MatchesFileName(name string) bool {
	return name == pack.MarkerName || name == pack.ReportName || name == pack.ManifestName || captureNamePattern.MatchString(name)
}

// ListInputs returns one input per pack, which is read again completely when any of its files changes.
func (Adapter) ListInputs(trees []source.Tree) []source.Input {
	readers := map[string]*packReader{}
	getReader := func(directory string) *packReader {
		if readers[directory] == nil {
			readers[directory] = &packReader{directory: directory, captures: map[string]capturesByTrial{}}
		}
		return readers[directory]
	}
	for _, file := range source.ListFiles(trees) {
		switch directory, name := filepath.Dir(file.Path), filepath.Base(file.Path); name {
		case pack.MarkerName:
			getReader(directory).hasMarker = true
		case pack.ReportName:
			getReader(directory).report = file
		case pack.ManifestName:
			getReader(directory).manifest = file
		default:
			harnessDirectory, trial, subdirectory := parseCaptureDirectory(directory)
			getReader(filepath.Dir(harnessDirectory)).addCapture(filepath.Base(harnessDirectory), trial, captureFile{file, subdirectory})
		}
	}
	var inputs []source.Input
	for _, directory := range slices.Sorted(maps.Keys(readers)) {
		reader := readers[directory]
		if files := reader.listFiles(); len(files) > 0 {
			if reader.manifest.Path != "" {
				files = append(files, reader.manifest)
			}
			inputs = append(inputs, source.Input{File: files[0], RelatedFiles: files[1:], Read: reader.read})
		}
	}
	return inputs
}

// parseCaptureDirectory splits a path of the form HARNESS[/trial-N][/SUBDIRECTORY].
func parseCaptureDirectory(directory string) (harnessDirectory string, trial int64, subdirectory string) {
	subdirectory = pack.CapturesDirectory
	switch name := filepath.Base(directory); name {
	case pack.CapturesDirectory, pack.SubagentsDirectory, pack.OnDemandDirectory:
		directory, subdirectory = filepath.Dir(directory), name
	}
	if match := trialDirectoryPattern.FindStringSubmatch(filepath.Base(directory)); match != nil {
		trial, _ = strconv.ParseInt(match[1], 10, 64) // the pattern matches at most six digits
		return filepath.Dir(directory), trial, subdirectory
	}
	return directory, 1, subdirectory
}
