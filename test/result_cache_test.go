package test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tokenlake/tokenlake/internal/cli/reportcmd"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
)

// The expected output comes from a copy of the lake without a cache.
func TestCachedResultsEqualComputedResults(t *testing.T) {
	t.Setenv("TOKENLAKE_NOW", "2026-12-30T12:00:00Z")
	random := rand.New(rand.NewPCG(1, 2))
	l, pricesPath := newLake(t), filepath.Join(t.TempDir(), "prices.csv")
	cacheDirectory := filepath.Join("_state", "results")
	zone, callCount := "UTC", 0
	mutations := []func(){
		func() { // a new call, or a larger output for a known one, which rewrites a file under the same name
			callCount++
			l.ingest(sourcetest.WriteHome(t, map[string]string{".claude/projects/p/s.jsonl": fmt.Sprintf(
				`{"type":"assistant","sessionId":"s","timestamp":"2026-12-2%[1]dT23:30:00Z","message":{"id":"msg_%[1]d",`+
					`"model":"test-model","usage":{"input_tokens":1000000,"output_tokens":%d}}}`+"\n", random.IntN(2), 1000*callCount)}))
		},
		func() {
			requireNoError(t, os.WriteFile(pricesPath, fmt.Appendf(nil, "model,input,output\ntest-model,%d,5\n", 1+random.IntN(1000)), 0o600))
		},
		func() { zone = map[string]string{"UTC": "Asia/Tokyo", "Asia/Tokyo": "UTC"}[zone] },
		func() { // a damaged entry
			entries, _ := filepath.Glob(filepath.Join(l.dir, cacheDirectory, "*"))
			for _, path := range entries {
				data, err := os.ReadFile(path)
				requireNoError(t, err)
				data[random.IntN(len(data))] ^= 1
				requireNoError(t, os.WriteFile(path, data, 0o600))
			}
		},
	}
	mutations[0]()
	mutations[1]()
	for _, step := range random.Perm(3 * len(mutations)) {
		mutations[step%len(mutations)]()
		args := []string{"usage", "--by", "day,model", "--format", "json", "--prices", pricesPath, "--tz", zone}
		uncached := newLake(t)
		requireNoError(t, os.CopyFS(uncached.dir, os.DirFS(l.dir)))
		requireNoError(t, os.RemoveAll(filepath.Join(uncached.dir, cacheDirectory)))
		expected := uncached.requireSuccess(reportcmd.Program, args...)
		for range 2 {
			if actual := l.requireSuccess(reportcmd.Program, args...); actual != expected || !strings.Contains(actual, "test-model") {
				t.Fatalf("after mutation %d, the report is\n%s\nexpected\n%s", step%len(mutations), actual, expected)
			}
		}
	}
	if entries, err := os.ReadDir(filepath.Join(l.dir, cacheDirectory)); len(entries) == 0 {
		t.Errorf("nothing was cached: %v", err)
	}
}
