package caveman

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/schema"
)

const originalSuffix = ".original.md"

// backupsPath is where later versions of caveman keep the originals, relative to the data directory.
var backupsPath = filepath.Join("caveman-compress", "backups")

// listBackupDirNames returns the subdirectories of backupsPath that can hold the originals of the files in dir, newest
// layout first. From version 4.1, the name of dir is followed by 12 hex digits of the SHA-256 of its resolved path.
func listBackupDirNames(dir string) []string {
	resolved, _ := filepath.Abs(dir) // after an error, the digest matches no directory
	if target, err := filepath.EvalSymlinks(resolved); err == nil {
		resolved = target
	}
	digest := sha256.Sum256([]byte(resolved))
	return []string{fmt.Sprintf("%s-%x", filepath.Base(resolved), digest[:6]), filepath.Base(dir)}
}

// listMemoryInputs returns an input for each X.md that has an X.original.md in its own directory or in a backup directory.
func listMemoryInputs(files []source.File) []source.Input {
	originals := map[string]source.File{} // by the path of X.md, which for a backup is relative to backupsPath
	for _, file := range files {
		if stem, isOriginal := strings.CutSuffix(file.Path, originalSuffix); isOriginal {
			path := stem + ".md"
			if strings.HasSuffix(filepath.Dir(filepath.Dir(path)), backupsPath) {
				path = trimToParent(path)
			}
			originals[path] = file
		}
	}
	if len(originals) == 0 {
		return nil
	}
	var inputs []source.Input
	for _, file := range files {
		original, ok := originals[file.Path]
		for _, dirName := range listBackupDirNames(filepath.Dir(file.Path)) {
			if !ok {
				original, ok = originals[filepath.Join(dirName, filepath.Base(file.Path))]
			}
		}
		if ok {
			inputs = append(inputs, source.Input{File: file, RelatedFiles: []source.File{original}, Read: skipSymlink(newPairReader(original))})
		}
	}
	return inputs
}

// trimToParent returns the last two elements of path.
func trimToParent(path string) string {
	return filepath.Join(filepath.Base(filepath.Dir(path)), filepath.Base(path))
}

// newPairReader returns a reader that stores the sizes of a file and its original, without opening either.
func newPairReader(original source.File) source.ReadFunc {
	return func(_ context.Context, file source.File, _ []byte, out *source.Sink) ([]byte, error) {
		modifiedAt := max(schema.NewTime(file.ModTime), schema.NewTime(original.ModTime))
		out.Add(&schema.CavemanMemoryPair{
			ID: schema.NewID("caveman-memory", trimToParent(file.Path),
				schema.FormatInt(int64(modifiedAt)), schema.FormatInt(original.Size), schema.FormatInt(file.Size)),
			OccurredAt: modifiedAt, OriginalBytes: original.Size, CurrentBytes: file.Size,
		})
		return nil, nil
	}
}
