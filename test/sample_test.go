package test

import (
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tokenlake/tokenlake/internal/sample"
)

// generateSmallHome returns a home directory with five days of generated Claude Code and Codex logs.
func generateSmallHome(t *testing.T) string {
	home := filepath.Join(t.TempDir(), "home")
	_, err := sample.Generate(home, sample.Options{Shape: "claude-and-codex", Seed: 1, Bytes: 3 << 20, Days: 5, End: sampleEnd})
	requireNoError(t, err)
	return home
}

// The generator computes the expected totals independently of the parsers.
func TestSampleHomesMatchExpectedTotals(t *testing.T) {
	for _, shape := range []string{"mix", "forks", "claude", "codex", "nonlatin", "attachments"} {
		t.Run(shape, func(t *testing.T) {
			t.Parallel()
			home, l := filepath.Join(t.TempDir(), "home"), newLake(t)
			_, err := sample.Generate(home, sample.Options{Shape: shape, Seed: 7, Bytes: 20 << 20, Days: 10, End: sampleEnd})
			requireNoError(t, err)
			l.ingest(home)
			expectedTotals, err := sample.AddDay(home)
			requireNoError(t, err)
			l.ingest(home)
			for source, sourceTotals := range expectedTotals.Sources {
				for scope, expected := range map[string]sample.Tokens{"<> 'unlogged'": sourceTotals.Tokens, "= 'unlogged'": sourceTotals.Unlogged} {
					actual := queryRows[sample.Tokens](l, "select sum(columns('^(input|output|cache_read|cache_write_.*)_tokens$')) from spend where scope "+scope,
						"--source", source)[0]
					actual.Reasoning = expected.Reasoning
					if diff := cmp.Diff(expected, actual); diff != "" {
						t.Errorf("%s, scope %s (-expected +actual):\n%s", source, scope, diff)
					}
				}
			}
		})
	}
}
