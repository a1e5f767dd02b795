package subagenttax

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/measure/pack"
	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/schema"
)

// homeAdapter is Adapter with the home directory as its root.
type homeAdapter struct{ Adapter }

func (homeAdapter) ListRoots(env source.Env) []source.Root { return []source.Root{{Path: env.Home}} }

func formatCapture(seq int, kind, body string) string {
	return fmt.Sprintf(`{"seq": %d, "ts": "2026-06-01T12:00:0%[1]dZ", "url": "/v1/models/from-url:go", "kind": %q, "body_bytes": %d, "body": %s}`,
		seq, kind, len(body), body)
}

// formatSizedCapture returns a capture whose body has size characters and no tools.
func formatSizedCapture(seq, size int) string {
	return formatCapture(seq, "anthropic-messages", `{"system":"`+strings.Repeat("x", size-len(`{"system":""}`))+`"}`)
}

// summarizePacks returns a line for each measurement and each skipped record in files.
func summarizePacks(t *testing.T, files map[string]string) []string {
	t.Helper()
	rows := sourcetest.ReadHome(t, homeAdapter{}, sourcetest.WriteHome(t, files))
	var lines []string
	for _, m := range sourcetest.ListRecords[schema.PrefixMeasurement](rows) {
		line := m.Harness + ": " + m.Status
		if m.TotalChars.Valid {
			line += fmt.Sprintf(", %d from %s, trial %d of %s, seq %d by %s, %d skipped",
				m.TotalChars.Value, m.SizesFrom, m.Trial.Value, m.TrialChars, m.Seq.Value, m.PickRule, m.SkippedCaptures.Value)
		}
		if m.ManifestChanged.Valid {
			line += fmt.Sprintf(", %d changed, %d missing", m.ManifestChanged.Value, m.ManifestMissing.Value)
		}
		lines = append(lines, line)
	}
	for _, s := range sourcetest.ListRecords[schema.SkippedRecord](rows) {
		lines = append(lines, filepath.Base(s.File)+" "+s.Reason)
	}
	return lines
}

func TestCapturesWithoutAReport(t *testing.T) {
	actual := summarizePacks(t, map[string]string{
		"bare/001-a.json":              formatSizedCapture(1, 30),
		"bare/002-a.json":              formatSizedCapture(2, 40),
		"bare/003-a.json":              formatSizedCapture(3, 40),
		"bare/004-a.json":              formatCapture(4, "anthropic-count-tokens", `{"tools":[{}]}`),
		"bare/005-a.json":              formatCapture(5, "openai-chat", `"not JSON"`),
		"bare/006-a.json":              formatCapture(6, "openai-responses", `{"input":"text","tools":[{}]}`),
		"bare/007-a.json":              `{"seq": 7, "body": {"torn`,
		"pack/pi/captures/001-a.json":  formatSizedCapture(1, 90),
		"pack/pi/captures/002-a.json":  formatCapture(2, "openai-chat", `{"tools":[{}]}`),
		"pack/pi/captures/003-a.json":  formatCapture(3, "openai-chat", `{"tools":[{"type":"x"}]}`),
		"unrelated/tests/report.json":  `{"rows": 3}`,
		"unrelated/manifest.sha256":    "?",
		"unrelated/captures/data.json": "?",
	})
	sourcetest.AssertEqual(t, []string{
		"bare: ok, 40 from captures, trial 1 of [40], seq 2 by largest-body, 2 skipped",
		"pi: ok, 14 from captures, trial 1 of [14], seq 2 by most-tools, 0 skipped",
		"007-a.json not valid JSON",
	}, actual)
}

const repeatedReport = `{"tool":"subagent-tax","date":"2026-06-01T12:01:00Z","repeat":3,"rows":[
	{"harness":"claude","status":"ok","trial":3,"primary":{"seq":1,"total_chars":30},"spread":{"all_chars":[30,50]}},
	{"harness":"pi","status":"spawn failed: client output","primary":null}]}`

func newRepeatedPack() map[string]string {
	return map[string]string{
		pack.ReportName:                      repeatedReport,
		"claude/captures/001-a.json":         formatSizedCapture(1, 50),
		"claude/trial-3/captures/001-a.json": formatSizedCapture(1, 30),
		"claude/trial-4/captures/001-a.json": formatSizedCapture(1, 20), // these three are stale
		"pi/captures/001-a.json":             formatSizedCapture(1, 20),
		"codex/captures/001-a.json":          formatSizedCapture(1, 20),
	}
}

func TestReportExcludesStaleCaptures(t *testing.T) {
	files := newRepeatedPack()
	formatExpected := func(from string) []string {
		return []string{"claude: ok, 30 from " + from + ", trial 3 of [30,50], seq 1 by largest-body, 0 skipped", "pi: spawn failed"}
	}
	sourcetest.AssertEqual(t, formatExpected("captures"), summarizePacks(t, files))
	delete(files, "claude/captures/001-a.json")
	sourcetest.AssertEqual(t, formatExpected("captures"), summarizePacks(t, files))
	delete(files, "claude/trial-3/captures/001-a.json")
	sourcetest.AssertEqual(t, formatExpected("report"), summarizePacks(t, files))
}

func TestManifestMismatchesAreCounted(t *testing.T) {
	files := newRepeatedPack()
	var manifest strings.Builder
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(&manifest, "%x  %s\n", sha256.Sum256([]byte(files[name])), name)
	}
	files[pack.ManifestName] = manifest.String()
	sourcetest.AssertEqual(t, []string{"pi: spawn failed, 0 changed, 0 missing"}, summarizePacks(t, files)[1:])

	delete(files, "codex/captures/001-a.json")
	files["claude/trial-3/captures/001-a.json"] = formatSizedCapture(1, 31)
	files["claude/captures/002-a.json"] = formatSizedCapture(2, 20)
	files[pack.ManifestName] += strings.Repeat("0", 64) + "  ../outside\n"
	sourcetest.AssertEqual(t, []string{
		"claude: ok, 31 from captures, trial 3 of [31,50], seq 1 by largest-body, 0 skipped, 3 changed, 1 missing",
		"pi: spawn failed, 3 changed, 1 missing",
		"001-a.json does not match the pack's manifest",
		"manifest.sha256 not a checksum and a path within the pack",
		"002-a.json is not in the pack's manifest",
	}, summarizePacks(t, files))
}

func TestCapturesAreReadDespiteMalformedReport(t *testing.T) {
	sourcetest.AssertEqual(t, []string{
		"pi: ok, 20 from captures, trial 1 of [20], seq 1 by largest-body, 0 skipped", "report.json not valid JSON",
	}, summarizePacks(t, map[string]string{pack.ReportName: repeatedReport[:50], "pi/captures/001-a.json": formatSizedCapture(1, 20)}))
}

func FuzzReport(f *testing.F) { sourcetest.Fuzz(f, homeAdapter{}, pack.ReportName, repeatedReport) }

func FuzzCapture(f *testing.F) {
	sourcetest.Fuzz(f, homeAdapter{}, "claude/captures/001-a.json", formatSizedCapture(1, 20),
		formatCapture(1, "gemini-generatecontent", `{"tools":[{"functionDeclarations":[{"name":"\ud83e"}]},{"a":1e3}]}`))
}
