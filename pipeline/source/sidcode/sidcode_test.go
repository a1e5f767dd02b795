package sidcode

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/schema"
)

const (
	dataDirectory    = ".sid-code/"
	sessionDirectory = dataDirectory + "trajectories/sessions/s1/"
)

// formatEvents returns one line per "Name fields" string, each a second after the previous one.
func formatEvents(lines ...string) string {
	var log strings.Builder
	for i, line := range lines {
		name, fields, _ := strings.Cut(line, " ")
		fmt.Fprintf(&log, `{"event":%q,"session_id":"s1","timestamp":"2026-12-01T10:00:%02dZ","cwd":"/work/shop","data":{%s}}`+"\n", name, i, fields)
	}
	return log.String()
}

func formatBilled(fetchID string, input, output int, extraFields string) string {
	return fmt.Sprintf(`BilledRequest "fetch_id":%q,"index":1,"model":"glm-5","input_tokens":%d,"output_tokens":%d%s`, fetchID, input, output, extraFields)
}

func formatRaw(input, output int) string {
	return fmt.Sprintf(`AfterModelRaw "index":1,"model":"glm-5","usage":{"input_tokens":%d,"output_tokens":%d}`, input, output)
}

func readFile(t *testing.T, path, contents string) *sourcetest.Rows {
	t.Helper()
	return sourcetest.ReadHome(t, Adapter{}, sourcetest.WriteHome(t, map[string]string{path: contents}))
}

func formatRows[R any, P interface {
	*R
	schema.Record
}](rows *sourcetest.Rows, selectFields func(R) []any) []string {
	var lines []string
	for _, row := range sourcetest.ListRecords[R, P](rows) {
		lines = append(lines, strings.TrimSpace(fmt.Sprintln(selectFields(row)...)))
	}
	return lines
}

func TestEachCallCountsOnce(t *testing.T) {
	const cached = `,"cache_read_tokens":60,"cache_creation_tokens":10`
	for name, test := range map[string]struct{ log, expected []string }{
		"billed first": {[]string{formatBilled("a", 100, 1, ""), formatRaw(100, 1)}, []string{"main 100 0 1"}},
		"billed last": {
			[]string{formatRaw(100, 1), formatBilled("a", 100, 1, ""), formatRaw(200, 2), formatBilled("b", 200, 2, ""), formatBilled("a", 100, 1, "")},
			[]string{"main 100 0 1", "main 200 0 2"},
		},
		"billed later, with the complete output count": {[]string{formatRaw(100, 1), formatRaw(200, 2), formatBilled("a", 100, 9, "")}, []string{"main 100 0 9", "main 200 0 2"}},
		"a retry is billed too":                        {[]string{formatRaw(100, 1), formatBilled("a", 100, 1, ""), formatBilled("b", 100, 1, "")}, []string{"main 100 0 1", "main 100 0 1"}},
		"resumed by other versions": {
			[]string{formatRaw(100, 1), "SessionStart", formatBilled("a", 100, 1, ""), formatRaw(100, 1), "SessionStart", formatRaw(300, 3)},
			[]string{"main 100 0 1", "main 100 0 1", "main 300 0 3"},
		},
		"restart before the billed event": {
			[]string{formatRaw(100, 1), "SessionStart", formatBilled("a", 100, 1, ""), formatBilled("b", 200, 2, ""), formatRaw(200, 2)},
			[]string{"main 100 0 1", "main 200 0 2"},
		},
		"restart before the raw event": {
			[]string{formatBilled("a", 100, 1, ""), "SessionStart", formatRaw(100, 1), formatRaw(200, 2)},
			[]string{"main 100 0 1", "main 200 0 2"},
		},
		"restart between equal calls": {
			[]string{formatBilled("a", 100, 1, ""), formatRaw(100, 1), "SessionStart", formatRaw(100, 1)},
			[]string{"main 100 0 1", "main 100 0 1"},
		},
		"restart between calls with equal indexes": {
			[]string{formatRaw(100, 1), "SessionStart", formatBilled("a", 100, 2, "")},
			[]string{"main 100 0 1", "main 100 0 2"},
		},
		"side calls and subagents": {
			[]string{formatBilled("a", 100, 1, `,"accounted":false,"agent_id":"fork"`), formatBilled("b", 100, 1, `,"accounted_by":"usage-sink"`), formatRaw(100, 1)},
			[]string{"auxiliary 100 0 1", "subagent 100 0 1", "main 100 0 1"},
		},
		"only Anthropic excludes cached tokens from input": {
			[]string{formatBilled("a", 100, 1, cached), formatBilled("b", 100, 1, cached+`,"provider":"anthropic"`), formatBilled("c", 5, 1, cached)},
			[]string{"main 30 60 1", "main 100 60 1", "main 0 60 1"},
		},
		"no tokens, and counts that are not numbers": {[]string{formatBilled("a", 0, 0, ""), formatBilled("b", 1, 1, `,"cache_read_tokens":"many"`)}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			sourcetest.AssertEqual(t, test.expected, formatRows(readFile(t, sessionDirectory+eventsFile, formatEvents(test.log...)), func(e schema.UsageEvent) []any {
				return []any{e.Scope, e.InputTokens, e.CacheReadTokens, e.OutputTokens}
			}))
		})
	}
}

func TestRestartRetractsTheSecondKeyOfACall(t *testing.T) {
	billed, raw := formatBilled("a", 100, 1, ""), formatRaw(100, 1)
	for log, expected := range map[string]schema.ID{
		formatEvents(raw, "SessionStart", billed): schema.NewID("sid-code", "s1", "a"),
		formatEvents(billed, "SessionStart", raw): schema.NewID("sid-code-response", "s1", "2026-12-01T10:00:02Z", "1"),
	} {
		sourcetest.AssertEqual(t, []string{expected.String()},
			formatRows(readFile(t, sessionDirectory+eventsFile, log), func(r schema.Retraction) []any { return []any{r.ID.String()} }))
	}
}

var activityEvents = formatEvents(
	"SessionStart", `UserPromptSubmit "prompt":"fix it"`,
	`PreToolUse "tool_name":"bash","tool_use_id":"t1"`, `PostToolUseFailure "tool_name":"bash","tool_use_id":"t1"`,
	`PreToolUse "tool_name":"read","tool_use_id":"t2"`, `PreCompact "trigger":"auto"`, `Other "index":"first"`,
	`SessionStart "resumed_from":"s1","process_session_id":"p2"`, `UserPromptSubmit "prompt":"fix it"`, formatRaw(1, 1), formatBilled("a", 1, 1, ""),
)

func TestToolCallsMessagesAndRuns(t *testing.T) {
	rows := readFile(t, sessionDirectory+eventsFile, activityEvents)
	sourcetest.AssertEqual(t, []string{"shell {true true}", "read {false false}"},
		formatRows(rows, func(c schema.ToolCall) []any { return []any{c.ToolClass, c.IsError} }))
	sourcetest.AssertEqual(t, []string{"prompt 6 false", "compaction 0 false", "prompt 6 true"},
		formatRows(rows, func(m schema.Message) []any { return []any{m.Kind, m.TextLength.Value, m.RepeatsPrevious.Value} }))
	sourcetest.AssertEqual(t, []string{"s1 s1 /work/shop", "p2 s1 /work/shop"},
		formatRows(rows, func(r schema.SessionRun) []any { return []any{r.LoggedSessionID, r.SessionID, r.Project} }))
	sourcetest.AssertEqual(t, 0, len(sourcetest.ListRecords[schema.SkippedRecord](rows)))
}

const ledger = `{"ts":1796119200,"sessionId":"a","model":"glm-5","uncachedInput":10,"costUSD":0.75,"sideInputTokens":5,"sideCostUSD":0.25}
{"ts":1796119200,"sessionId":"b","model":"house-blend","uncachedInput":1000,"cacheHit":1000,"cacheWrite":1000,"output":1000,"costUSD":0.0147}
{"ts":1796119200,"sessionId":"c","model":"claude-sonnet-5","uncachedInput":1000,"costUSD":0.002}
{"ts":"today","sessionId":"d"}
{"sessionId":"e"}
{"ts":1796119200}
`

func TestLedgerIsRewrittenInPlace(t *testing.T) {
	home := sourcetest.WriteHome(t, map[string]string{dataDirectory + ledgerFile: ledger})
	read := sourcetest.NewIncrementalReader(t, Adapter{}, home)
	read()
	rewritten := strings.Replace(ledger, `"uncachedInput":10,`, `"uncachedInput":20,`, 1)
	if err := os.WriteFile(filepath.Join(home, dataDirectory, ledgerFile), []byte(rewritten), 0o600); err != nil {
		t.Fatal(err)
	}
	rows := read()
	sourcetest.AssertEqual(t, []string{
		"a main 10 0.5 false", "a auxiliary 5 0.25 false", "b main 1000 0.0147 true", "c main 1000 0.002 false",
		"a main 20 0.5 false", "a auxiliary 5 0.25 false",
	}, formatRows(rows, func(c schema.ClientTotal) []any {
		return []any{c.SessionID, c.Scope, c.InputTokens, c.ReportedCostUSD.Value, c.CostIsGuess}
	}))
	sourcetest.AssertEqual(t, []string{"4", "5", "6"}, formatRows(rows, func(s schema.SkippedRecord) []any { return []any{s.Line.Value} }))
}

const breaks = `{"ts":1796119201,"dropTokens":9000,"changes":["工具顺序变化","TTL 可能已过期","?","??"]}
{"ts":1796119202,"dropTokens":9000,"changes":["TTL"],"categories":["tools","A sentence of the user's"]}
{"ts":1796119203,"dropTokens":9000}
`

func TestBreakCategories(t *testing.T) {
	sourcetest.AssertEqual(t, []string{"tool_order,ttl_expiry,unknown", "tools,unknown", "unknown"},
		formatRows(readFile(t, dataDirectory+breaksFile, breaks), func(b schema.LoggedBreak) []any { return []any{b.Categories} }))
}

func TestEqualBreaksAreDistinctAndSurviveRotation(t *testing.T) {
	const equalBreaks = `{"ts":1796119201,"dropTokens":9000,"categories":["tools"]}
{"ts":1796119202,"dropTokens":5000,"categories":["model"]}
{"ts":1796119201,"dropTokens":9000,"categories":["tools"]}
`
	home := sourcetest.WriteHome(t, map[string]string{
		dataDirectory + breaksFile: equalBreaks, dataDirectory + breaksFile + rotatedSuffix: equalBreaks,
	})
	sourcetest.AssertEqual(t, []string{"tools", "model", "tools"},
		formatRows(sourcetest.ReadHome(t, Adapter{}, home), func(b schema.LoggedBreak) []any { return []any{b.Categories} }))
}

func TestLedgerKeepsTheLastCostOfEqualTokens(t *testing.T) {
	const ledger = `{"ts":1796119200,"sessionId":"a","output":10,"costUSD":0.75}
{"ts":1796119260,"sessionId":"a","output":10,"costUSD":0.5}
`
	rows := sourcetest.NewIncrementalReader(t, Adapter{}, sourcetest.WriteHome(t, map[string]string{dataDirectory + ledgerFile: ledger}))()
	sourcetest.AssertEqual(t, []string{"0.5"}, formatRows(rows, func(c schema.ClientTotal) []any { return []any{c.LedgerCostUSD.Value} }))
}

const trust = `{"channels":{"a.example":{"verdict":"untrusted","probedAt":1796119200}}}`

func TestLatestVerdictApplies(t *testing.T) {
	home := sourcetest.WriteHome(t, map[string]string{
		dataDirectory + trustFile:                            trust,
		dataDirectory + "trajectories/sessions/" + trustFile: `{"channels":{"a.example":{"verdict":"trusted","probedAt":1796119100}}}`,
	})
	sourcetest.AssertEqual(t, []string{"a.example untrusted"},
		formatRows(sourcetest.ReadHome(t, Adapter{}, home), func(v schema.ChannelVerdict) []any { return []any{v.EndpointHost, v.Verdict} }))
}

func TestConfigDirVariableTakesPrecedence(t *testing.T) {
	t.Setenv("SID_CONFIG_DIR", "~/config")
	t.Setenv("SID_CODE_HOME", "~/other")
	env := source.Env{Home: t.TempDir()}
	sourcetest.AssertEqual(t, env.JoinHome("config"), Adapter{}.ListRoots(env)[0].Path)
}

func FuzzEvents(f *testing.F) {
	sourcetest.Fuzz(f, Adapter{}, sessionDirectory+eventsFile, activityEvents)
}
func FuzzRows(f *testing.F)     { sourcetest.Fuzz(f, Adapter{}, dataDirectory+ledgerFile, ledger, breaks) }
func FuzzVerdicts(f *testing.F) { sourcetest.Fuzz(f, Adapter{}, dataDirectory+trustFile, trust) }

func FuzzSummary(f *testing.F) {
	sourcetest.Fuzz(f, Adapter{}, sessionDirectory+summaryFile,
		`{"metadata":{"snapshot_at":"2026-12-01T10:00:00Z","total_cumulative_prompt_tokens":9,"total_cost_usd":1,"side_cost_usd":1}}`)
}
