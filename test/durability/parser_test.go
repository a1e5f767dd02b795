package durability

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/schema"
)

// wordsAdapter reads each line as the ID of a call. Version 1 doubles the token counts, and
// version 3 replaces every key. A line that begins with "late" moves from November to
// December in version 3, and one that begins with "early" moves the other way.
type wordsAdapter struct{ version int64 }

func (a wordsAdapter) Describe() source.Descriptor {
	return source.Descriptor{Name: "claude", Version: a.version}
}

func (wordsAdapter) MatchesFileName(string) bool            { return true }
func (wordsAdapter) ListRoots(env source.Env) []source.Root { return []source.Root{{Path: env.Home}} }

func (a wordsAdapter) ListInputs(trees []source.Tree) (inputs []source.Input) {
	for _, file := range source.ListFiles(trees) {
		inputs = append(inputs, source.Input{File: file, Read: jsonl.NewReader(func(source.File) jsonl.Parser { return &a })})
	}
	return inputs
}

func (a wordsAdapter) Parse(line *jsonl.Line, out *source.Sink) error {
	word := string(line.Bytes)
	id, occurredAt := schema.NewID(word), schema.ParseTime("2026-12-01T00:00:00Z")
	if strings.HasPrefix(word, "late") && a.version < 3 || strings.HasPrefix(word, "early") && a.version >= 3 {
		occurredAt = schema.ParseTime("2026-11-01T00:00:00Z")
	}
	if a.version >= 3 {
		out.Add(schema.NewRetraction(schema.UsageEvents, id, occurredAt))
		id = schema.NewID("corrected", word)
	}
	out.Add(&schema.UsageEvent{
		ID:          id,
		Attribution: schema.Attribution{OccurredAt: occurredAt, SessionID: word},
		Counts:      schema.Counts{InputTokens: 200 / a.version, OutputTokens: 20 / a.version, LoggedOutput: 10},
	})
	return nil
}

func TestNewerParserCorrectsRowsDownward(t *testing.T) {
	home, dir, backup := t.TempDir(), t.TempDir(), t.TempDir()
	writeFile(t, filepath.Join(home, "a.jsonl"), []byte("survives\n"))
	writeFile(t, filepath.Join(home, "b.jsonl"), []byte("expired\n"))
	newIngestTask(newIngestOptions(wordsAdapter{1}, home)).run(t, dir)
	copyTree(t, dir, backup)
	requireNoError(t, os.Remove(filepath.Join(home, "b.jsonl")))

	// Neither the older parser nor an older backup undoes the correction.
	for i, action := range []task{newIngestTask(newIngestOptions(wordsAdapter{2}, home)), newIngestTask(newIngestOptions(wordsAdapter{1}, home)), newImportTask(backup)} {
		action.run(t, dir)
		all := readAllRows(t, dir)
		for id, expected := range map[string][]int64{"survives": {100, 10, 2}, "expired": {200, 20, 1}} {
			e := all["usage_events "+schema.NewID(id).String()].(*schema.UsageEvent)
			if actual := []int64{e.InputTokens, e.OutputTokens, e.ParserVersion.Value}; !slices.Equal(actual, expected) {
				t.Errorf("after step %d, %s has the input, output and parser %v, expected %v", i, id, actual, expected)
			}
		}
	}
}
