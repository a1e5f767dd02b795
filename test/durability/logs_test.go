package durability

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tokenlake/tokenlake/internal/sample"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
)

var logsEnd = time.Date(2026, 12, 27, 0, 0, 0, 0, time.UTC)

// logsBySource writes each source's logs into a home, in each of its formats.
var logsBySource = map[string][]func(t testing.TB, home string){
	"claude":       {newSampleWriter("forks", 40)},
	"codex":        {newSampleWriter("codex", 40)},
	"gemini":       {newSampleWriter("gemini", 40)},
	"opencode":     {newSampleWriter("opencode", 30), newSampleWriter("opencode-json", 6)},
	"pi":           {newSampleWriter("pi", 40)},
	"sid-code":     {newSampleWriter("sid-code", 40)},
	"kilo":         {writeKiloDatabase, newTaskWriter("kilocode.kilo-code")},
	"copilot":      {writeCopilotSessions, writeCopilotChats},
	"cursor":       {writeCursorExports},
	"cline":        {writeClineSessions, newTaskWriter("saoudrizwan.claude-dev")},
	"roo":          {newTaskWriter("rooveterinaryinc.roo-cline")},
	"qwen":         {newFixtureWriter("qwen")},
	"kimi":         {newFixtureWriter("kimi")},
	"amp":          {newFixtureWriter("amp")},
	"droid":        {newFixtureWriter("droid")},
	"openclaw":     {newOpenClawWriter("sessions"), newOpenClawWriter("agent")},
	"rtk":          {newSampleWriter("rtk", 60)},
	"caveman":      {writeCaveman},
	"subagent-tax": {writeCaptures},
	"swob":         {writeAttempts},
	"statement":    {writeStatement},
}

func newSampleWriter(shape string, calls int) func(testing.TB, string) {
	return func(t testing.TB, home string) {
		_, err := sample.Generate(home, sample.Options{Shape: shape, Seed: 1, Calls: calls, Days: 10, End: logsEnd})
		requireNoError(t, err)
	}
}

func newFixtureWriter(sourceName string) func(testing.TB, string) {
	return func(t testing.TB, home string) { sourcetest.WriteFixture(t, sourceName, home) }
}

// newOpenClawWriter writes either the database or the files. With both, a file's session keeps the scope
// that the database gave it after the database is deleted, which a single run cannot reproduce.
func newOpenClawWriter(omittedDir string) func(testing.TB, string) {
	return func(t testing.TB, home string) {
		sourcetest.WriteFixture(t, "openclaw", home)
		requireNoError(t, os.RemoveAll(filepath.Join(home, ".openclaw", "agents", "main", omittedDir)))
	}
}

// writeKiloDatabase copies a generated OpenCode database, whose format Kilo's CLI shares.
func writeKiloDatabase(t testing.TB, home string) {
	scratch := t.TempDir()
	newSampleWriter("opencode", 20)(t, scratch)
	data, err := os.ReadFile(filepath.Join(scratch, ".local", "share", "opencode", "opencode.db"))
	requireNoError(t, err)
	writeFile(t, filepath.Join(home, ".local", "share", "kilo", "kilo.db"), data)
}

func writeLines(t testing.TB, path string, line func(i int, at time.Time) string) {
	var log strings.Builder
	for i := range 12 {
		log.WriteString(line(i, logsEnd.AddDate(0, 0, 4*i-48)) + "\n")
	}
	writeFile(t, path, []byte(log.String()))
}

func writeCaveman(t testing.TB, home string) {
	dir := filepath.Join(home, ".claude")
	writeLines(t, filepath.Join(dir, ".caveman-mode-log.jsonl"), func(i int, at time.Time) string {
		return fmt.Sprintf(`{"ts":%d,"mode":"full","prev":null,"session_id":"s%d"}`, at.UnixMilli(), i/3)
	})
	writeLines(t, filepath.Join(dir, ".caveman-history.jsonl"), func(i int, at time.Time) string {
		return fmt.Sprintf(`{"ts":%d,"session_id":"s%d","mode":"full","model":"m","output_tokens":%d}`, at.UnixMilli(), i/3, 100*i)
	})
	writeFile(t, filepath.Join(dir, ".caveman-active"), []byte("full"))
}

func writeAttempts(t testing.TB, home string) {
	writeLines(t, filepath.Join(home, "Documents", "Swob", ".swob-recovery-attempts.jsonl"), func(i int, at time.Time) string {
		return fmt.Sprintf(`{"version":1,"attemptId":"a%d","sessionId":"s","attemptedAt":%q,"durationMs":12,"ok":true,"outcome":"restored"}`,
			i, at.Format(time.RFC3339))
	})
}

func writeCaptures(t testing.TB, home string) {
	for i, harness := range []string{"claude", "codex", "pi"} {
		for seq := range 2 {
			writeFile(t, filepath.Join(home, "pack", "raw", harness, fmt.Sprintf("%03d-anthropic-messages.json", seq+1)), fmt.Appendf(nil,
				`{"seq":%d,"ts":"2026-12-01T12:0%d:0%[1]dZ","kind":"anthropic-messages","body_bytes":90,"body":{"system":"abc","tools":[{"name":"t%[1]d"}]}}`, seq+1, i))
		}
	}
}

func writeStatement(t testing.TB, home string) {
	const format = "usage_date_utc,model_version,workspace,usage_input_tokens_no_cache,usage_output_tokens\n%s"
	writeDocument(t, filepath.Join(home, "statements", "tokens.csv"), format, "\n", func(i int, at time.Time) string {
		return fmt.Sprintf("%s,claude-haiku-4-5,main,%d,9", at.Format(time.DateOnly), 100+i)
	})
}
