package test

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

// corpusCase is a home directory, written by a real client or from a format's
// specification, with its expected values in truth.json.
type corpusCase struct {
	*testing.T
	dir string
}

// forEachCorpusCase runs a test on each case that matches a pattern such as "rtk/*". The
// corpus is not part of the project, and the test is skipped without it.
func forEachCorpusCase(t *testing.T, pattern string, test func(corpusCase)) {
	root := cmp.Or(os.Getenv("TOKENLAKE_CORPUS"), filepath.Join("..", "..", "shared", "corpus"))
	if _, err := os.Stat(root); err != nil {
		t.Skip("no corpus; set TOKENLAKE_CORPUS")
	}
	truths, err := filepath.Glob(filepath.Join(root, pattern, "truth.json"))
	if len(truths) == 0 {
		t.Fatalf("no case matches %s: %v", pattern, err)
	}
	for _, truth := range truths {
		dir := filepath.Dir(truth)
		t.Run(filepath.Base(filepath.Dir(dir))+"/"+filepath.Base(dir), func(t *testing.T) { test(corpusCase{t, dir}) })
	}
}

// copyDirectory returns a writable copy of one of the case's subdirectories, such as "home".
func (c corpusCase) copyDirectory(directory string) string {
	target := filepath.Join(c.TempDir(), "copy")
	requireNoError(c, os.CopyFS(target, os.DirFS(filepath.Join(c.dir, directory))))
	return target
}

func readTruth[T any](c corpusCase) T {
	var truth T
	data, err := os.ReadFile(filepath.Join(c.dir, "truth.json"))
	requireNoError(c, err)
	requireNoError(c, json.Unmarshal(data, &truth))
	return truth
}
