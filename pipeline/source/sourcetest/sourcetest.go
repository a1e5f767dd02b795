// Package sourcetest runs adapters in tests, and checks the properties that every adapter must have.
package sourcetest

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/schema"
)

// homeReader runs an adapter on one home directory, keeping checkpoints between runs.
type homeReader struct {
	adapter     source.Adapter
	home        string
	bufferSize  int
	rows        *Rows
	checkpoints map[string][]byte
}

func newHomeReader(adapter source.Adapter, home string, bufferSize int) *homeReader {
	return &homeReader{adapter, home, bufferSize, NewRows(), map[string][]byte{}}
}

func (r *homeReader) listInputs() []source.Input {
	trees, _ := source.FindFiles(r.adapter, r.adapter.ListRoots(source.Env{Home: r.home, Isolated: true}))
	return r.adapter.ListInputs(trees)
}

// readInputs reads the input at path, or every input if path is "".
func (r *homeReader) readInputs(t testing.TB, path string) (err error) {
	out := source.NewSink(r.rows, r.bufferSize)
	for _, input := range r.listInputs() {
		if path != "" && path != input.Path {
			continue
		}
		out.RecordContext = schema.RecordContext{Host: "test", File: input.Path, Parser: r.adapter.Describe().Version}
		checkpoint, readErr := input.Read(t.Context(), input.File, r.checkpoints[input.Path], out)
		r.checkpoints[input.Path], err = checkpoint, errors.Join(err, readErr)
	}
	return err
}

// ReadHome returns the rows of a home directory, whose files it rewrites. It also checks
// that the rows are the same when each JSON Lines file arrives in pieces that end in
// mid-line, and is read through a tiny buffer. That detects parser state that is not
// saved, and strings that are retained without source.CopyIfChanged.
func ReadHome(t testing.TB, adapter source.Adapter, home string) *Rows {
	t.Helper()
	const pieceCount = 7
	complete, incremental := newHomeReader(adapter, home, 1<<20), newHomeReader(adapter, home, 64)
	requireNoError(t, complete.readInputs(t, ""))
	for _, input := range incremental.listInputs() {
		if filepath.Ext(input.Path) == ".jsonl" && input.Size > 0 {
			data, err := os.ReadFile(input.Path)
			requireNoError(t, err)
			for piece := range pieceCount {
				requireNoError(t, os.WriteFile(input.Path, data[:len(data)*piece/pieceCount], 0o600))
				requireNoError(t, incremental.readInputs(t, input.Path))
			}
			requireNoError(t, os.WriteFile(input.Path, data, 0o600))
			requireNoError(t, os.Chtimes(input.Path, input.ModTime, input.ModTime))
		}
		requireNoError(t, incremental.readInputs(t, input.Path))
	}
	if diff := cmp.Diff(complete.rows.indexByKey(), incremental.rows.indexByKey()); diff != "" {
		t.Errorf("the rows depend on how the logs arrive (-complete +incremental):\n%s", diff)
	}
	return complete.rows
}

// NewIncrementalReader returns a function that reads a home directory from the
// checkpoints of its previous call, and returns all rows so far.
func NewIncrementalReader(t testing.TB, adapter source.Adapter, home string) func() *Rows {
	reader := newHomeReader(adapter, home, 4096)
	return func() *Rows {
		t.Helper()
		requireNoError(t, reader.readInputs(t, ""))
		return reader.rows
	}
}

// WriteHome writes files, keyed by slash-separated path, into a new home directory.
func WriteHome(t testing.TB, files map[string]string) string {
	t.Helper()
	home := t.TempDir()
	for name, contents := range files {
		path := filepath.Join(home, filepath.FromSlash(name))
		requireNoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		requireNoError(t, os.WriteFile(path, []byte(contents), 0o600))
	}
	return home
}

// Fuzz runs the adapter on arbitrary contents of the file at path, relative to the home
// directory. The adapter must not panic, store a negative count, or be nondeterministic.
func Fuzz(f *testing.F, adapter source.Adapter, path string, seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if bytes.Count(data, []byte("\n")) > 1000 {
			t.Skip()
		}
		home := WriteHome(t, map[string]string{path: string(data)})
		first, second := newHomeReader(adapter, home, 4096), newHomeReader(adapter, home, 64)
		_, _ = first.readInputs(t, ""), second.readInputs(t, "") // rejecting a file is a valid outcome
		AssertEqual(t, first.rows.indexByKey(), second.rows.indexByKey())
		for _, e := range ListRecords[schema.UsageEvent](first.rows) {
			counts := []int64{
				e.InputTokens, e.CacheReadTokens, e.CacheWrite5mTokens, e.CacheWrite1hTokens,
				e.CacheWriteUnknownTokens, e.OutputTokens, e.ReasoningTokens.Value, e.OutputTokens - e.ReasoningTokens.Value,
			}
			if slices.Min(counts) < 0 {
				t.Errorf("negative count in %+v", e.Counts)
			}
		}
	})
}

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
