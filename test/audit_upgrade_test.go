package test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/registry"
)

type nextVersion struct{ source.Adapter }

func (a nextVersion) Describe() source.Descriptor {
	descriptor := a.Adapter.Describe()
	descriptor.Version++
	return descriptor
}

// The older parser is today's, shown logs in which only the calls can be parsed. The
// real log then replaces that one with the same size and time, so that nothing
// but the parser's version can cause it to be read again. Not parallel: it swaps the adapters.
func TestNewerParserAddsFacts(t *testing.T) {
	home, l := t.TempDir(), newLake(t)
	obfuscator := strings.NewReplacer(`"user"`, `"xxxx"`, `"tool_use"`, `"xxxxxxxx"`, `"thinking"`, `"xxxxxxxx"`)
	write := func(id string, edit func(string) string) string {
		s := chainScenarios(addPrompts(time.Minute, "go"), addThinking(1, 1), callTools("RRE"))(newTranscript(id))
		path := filepath.Join(home, ".claude", "projects", "p", id+".jsonl")
		requireNoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		requireNoError(t, os.WriteFile(path, []byte(edit(strings.Join(s.lines, ""))), 0o600))
		requireNoError(t, os.Chtimes(path, s.now, s.now))
		return path
	}
	require := func(expected ...string) {
		t.Helper()
		l.ingest(home)
		var actual []string
		for _, row := range queryRows[struct{ Facts string }](l, `
			select session_id || ' ' || string_agg(fact || '=' || value::int, ' ' order by fact) as facts
			from audit_facts
			where fact in ('turns', 'goals', 'reads', 'thinking_blocks')
			group by session_id order by session_id`) {
			actual = append(actual, row.Facts)
		}
		if diff := cmp.Diff(expected, actual); diff != "" {
			t.Fatalf("(-expected +actual):\n%s", diff)
		}
	}
	const before = " goals=0 reads=0 thinking_blocks=0 turns=1"
	write("kept", obfuscator.Replace)
	deleted := write("gone", obfuscator.Replace)
	require("gone"+before, "kept"+before)

	requireNoError(t, os.Remove(deleted))
	write("kept", strings.Clone)
	require("gone"+before, "kept"+before)

	current := registry.Adapters
	t.Cleanup(func() { registry.Adapters = current })
	registry.Adapters = nil
	for _, adapter := range current {
		registry.Adapters = append(registry.Adapters, nextVersion{adapter})
	}
	require("gone"+before, "kept goals=1 reads=2 thinking_blocks=2 turns=1")
}
