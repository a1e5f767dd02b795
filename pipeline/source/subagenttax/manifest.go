package subagenttax

import (
	"context"
	"crypto/sha256"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/measure/pack"
	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/schema"
)

var (
	errInvalidEntry     = errors.New("not a checksum and a path within the pack")
	errChecksumMismatch = errors.New("does not match the pack's manifest")
	errUnlistedFile     = errors.New("is not in the pack's manifest")
)

// checkManifest counts the files that differ from the manifest and those that
// are missing. Only the former are errors, because users delete files before they share a pack.
func (p *packReader) checkManifest(ctx context.Context, out *source.Sink) error {
	if p.manifest.Path == "" {
		return nil
	}
	manifest, err := source.ReadFile(ctx, p.manifest, out)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(p.directory) // confines the paths in the manifest to the pack
	if err != nil {
		return err
	}
	defer root.Close()

	p.changedFileCount, p.missingFileCount = schema.Some[int64](0), schema.Some[int64](0)
	addError := func(file source.File, line int64, reason error) {
		p.changedFileCount.Value++
		skipFile(file, line, reason, out)
	}
	listed := map[string]bool{}
	var line int64
	for entry := range strings.Lines(string(manifest)) {
		line++
		expected, name, _ := strings.Cut(strings.TrimRight(entry, "\r\n"), "  ")
		if len(expected) != 2*sha256.Size || !filepath.IsLocal(name) {
			addError(p.manifest, line, errInvalidEntry)
			continue
		}
		file := source.File{Path: filepath.Join(p.directory, name)}
		listed[file.Path] = true
		if actual, err := pack.ComputeChecksum(root, name); errors.Is(err, fs.ErrNotExist) {
			p.missingFileCount.Value++
		} else if err != nil || !strings.EqualFold(actual, expected) {
			addError(file, 0, errChecksumMismatch)
		}
	}
	for _, file := range p.listFiles() {
		if !listed[filepath.Clean(file.Path)] {
			addError(file, 0, errUnlistedFile)
		}
	}
	return nil
}
