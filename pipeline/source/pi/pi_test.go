package pi_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/pi"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/schema"
)

const (
	sessions = ".pi/agent/sessions/--work-shop--/"
	usage    = `"usage":{"input":10,"output":20,"cacheRead":300,"cacheWrite":40,"cost":{"total":0.5}}`
)

func formatEntry(kind string, second int, fields string) string {
	return fmt.Sprintf(`{"type":%q,"timestamp":"2026-03-02T10:00:%02dZ",%s}`+"\n", kind, second, fields)
}

func formatHeader(id string, second int, parent string) string {
	return formatEntry("session", second, fmt.Sprintf(`"id":%q,"cwd":"/work/shop","parentSession":%q`, id, parent))
}

func formatMessage(role string, second int, fields string) string {
	return formatEntry("message", second, fmt.Sprintf(`"message":{"role":%q,%s}`, role, fields))
}

func formatResponse(id string, second int, content ...string) string {
	return formatMessage("assistant", second, fmt.Sprintf(`"responseId":%q,"provider":"anthropic","model":"m",%s,"content":[%s]`,
		id, usage, strings.Join(content, ",")))
}

func readRows(t *testing.T, files map[string]string) *sourcetest.Rows {
	t.Helper()
	return sourcetest.ReadHome(t, pi.Adapter{}, sourcetest.WriteHome(t, files))
}

func formatAttributions(rows *sourcetest.Rows) (calls []string) {
	for _, e := range sourcetest.ListRecords[schema.UsageEvent](rows) {
		calls = append(calls, fmt.Sprintf("%d %s %s parent=%s type=%s copy=%t",
			e.OccurredAt.UTC().Second(), e.SessionID, e.Scope, e.ParentSessionID, e.AgentType, e.IsCopy))
	}
	return calls
}

func TestCounts(t *testing.T) {
	rows := readRows(t, map[string]string{sessions + "a.jsonl": formatResponse("", 1,
		`{"type":"thinking","thinking":"abc"}`, `{"type":"thinking","thinking":"[hidden]","thinkingSignature":"12345","redacted":true}`) +
		formatMessage("assistant", 2, `"stopReason":"aborted","usage":{"input":1,"output":9,"reasoning":4,"cacheWrite":7,"cacheWrite1h":5,"cost":{"total":0}}`) +
		formatMessage("assistant", 3, `"stopReason":"error","usage":{"input":0,"output":0}`),
	})
	events, version := sourcetest.ListRecords[schema.UsageEvent](rows), schema.Some(pi.Adapter{}.Describe().Version)
	sourcetest.AssertEqual(t, 2, len(events))
	sourcetest.AssertEqual(t, schema.Counts{
		Model: "m", Provider: "anthropic", Provenance: "reported", InputTokens: 10, CacheReadTokens: 300, CacheWriteUnknownTokens: 40,
		OutputTokens: 20, LoggedOutput: 20, ReportedCostUSD: schema.Some(0.5), CountsParserVersion: version,
	}, events[0].Counts)
	sourcetest.AssertEqual(t, [3]int64{2, 1, 8}, [3]int64{events[0].ThinkingBlocks.Value, events[0].RedactedBlocks.Value, events[0].ThinkingLength.Value})
	sourcetest.AssertEqual(t, schema.Counts{
		Provenance: "reported", InputTokens: 1, CacheWrite5mTokens: 2, CacheWrite1hTokens: 5, OutputTokens: 9, LoggedOutput: 9,
		ReasoningTokens: schema.Some[int64](4), OutputIsLowerBound: true, CountsParserVersion: version,
	}, events[1].Counts)
}

func TestCopiedCallsBelongToTheOriginalSession(t *testing.T) {
	shared := formatResponse("msg_0123456789abcdef", 1) + formatResponse("", 2) + formatResponse("chatcmpl-7", 3)
	rows := readRows(t, map[string]string{
		sessions + "a_fork.jsonl":               formatHeader("fork", 10, `C:\pi\t_old.jsonl`) + shared + formatResponse("", 4) + formatResponse("chatcmpl-7", 11),
		sessions + "b_old.jsonl":                formatHeader("old", 0, "") + shared,
		sessions + "subagent-artifacts/x.jsonl": formatResponse("", 30),
	})
	sourcetest.AssertEqual(t, []string{
		"1 old main parent= type= copy=false", "2 old main parent= type= copy=false", "3 old main parent= type= copy=false",
		"4 fork main parent=old type= copy=true", "11 fork main parent=old type= copy=false",
	}, formatAttributions(rows))
}

var subagentResult = formatMessage("toolResult", 9, `"toolCallId":"c","details":{"results":[{"agent":"scout",`+usage+`,"messages":[`+
	`{"role":"assistant","timestamp":1772445605000,"responseId":"msg_0123456789abcdef",`+usage+`}]}]}`)

func TestSubagentsAndSummaries(t *testing.T) {
	rows := readRows(t, map[string]string{
		sessions + "2026-03-02T10-00-00-000Z_top.jsonl": formatHeader("top", 0, "") + subagentResult +
			formatEntry("model_change", 10, `"provider":"openai","modelId":"gpt"`) + formatEntry("compaction", 11, usage),
		sessions + "2026-03-02T10-00-00-000Z_top/run/session.jsonl": formatHeader("kid", 20, "") + formatResponse("", 21),
		// A project's directory name can contain a time too.
		".pi/agent/sessions/~-runs-2026-03-02T10-00-00-000Z_eval--/x.jsonl": formatHeader("own", 30, "") + formatResponse("", 31),
	})
	sourcetest.AssertEqual(t, []string{
		"5 top subagent parent= type=scout copy=false", "11 top auxiliary parent= type=compaction copy=false",
		"21 top subagent parent= type= copy=false", "31 own main parent= type= copy=false",
	}, formatAttributions(rows))
	events := sourcetest.ListRecords[schema.UsageEvent](rows)
	sourcetest.AssertEqual(t, [2]string{"gpt", "kid"}, [2]string{events[1].Model, events[2].AgentID})
}

func formatCosts(rows *sourcetest.Rows) (calls []string) {
	for _, e := range sourcetest.ListRecords[schema.UsageEvent](rows) {
		calls = append(calls, fmt.Sprintf("%s %s/%s model=%s input=%d usd=%.2f", e.SessionID, e.Scope, e.AgentType, e.Model, e.InputTokens, e.ReportedCostUSD.Value))
	}
	return calls
}

func formatUsageEntry(id, kind string, second int) string {
	return formatEntry("usage", second, fmt.Sprintf(`"id":%q,"kind":%q,"provider":"anthropic","model":"u",%s`, id, kind, usage))
}

func TestUsageEntriesCountOnceEach(t *testing.T) {
	shared := formatUsageEntry("a", "cache_warm", 1) + formatUsageEntry("b", "cache_warm", 1) +
		formatUsageEntry("c", "subagent", 2) + formatUsageEntry("d", "summary of my notes", 3)
	sourcetest.AssertEqual(t, []string{
		"old auxiliary/cache_warm model=u input=10 usd=0.50", "old auxiliary/cache_warm model=u input=10 usd=0.50",
		"old subagent/subagent model=u input=10 usd=0.50", "old auxiliary/? model=u input=10 usd=0.50",
	}, formatCosts(readRows(t, map[string]string{
		sessions + "a_fork.jsonl": formatHeader("fork", 10, "b_old.jsonl") + shared, sessions + "b_old.jsonl": formatHeader("old", 0, "") + shared,
	})))
}

func TestToolResultUsageExcludesEmbeddedResponses(t *testing.T) {
	const embeddedCall, details = "s subagent/scout model= input=10 usd=0.50", `"details":{"results":[{"agent":"scout","messages":[{"role":"assistant",` + usage + `}]}]},`
	for fields, expected := range map[string][]string{
		usage:                             {"s auxiliary/tool model= input=10 usd=0.50"},
		`"usage":{"cost":{"total":0.25}}`: {"s auxiliary/tool model= input=0 usd=0.25"},
		details + usage:                   {embeddedCall},
		details + `"usage":{"input":17,"output":20,"cacheRead":300,"cacheWrite":40,"cost":{"total":0.75}}`: {embeddedCall, "s auxiliary/tool model= input=7 usd=0.25"},
	} {
		rows := readRows(t, map[string]string{sessions + "s.jsonl": formatMessage("toolResult", 1, `"toolCallId":"c",`+fields)})
		sourcetest.AssertEqual(t, expected, formatCosts(rows))
	}
}

func TestUsageEqualToSubagentFileIsRetracted(t *testing.T) {
	const caller = sessions + "2026-03-02T10-00-00-000Z_top"
	rows := readRows(t, map[string]string{
		caller + ".jsonl": formatHeader("top", 0, "") + formatUsageEntry("a", "subagent", 5) + formatMessage("toolResult", 6, usage) +
			formatEntry("usage", 7, `"id":"b","kind":"subagent","model":"u","usage":{"input":3}`),
		caller + "/run/session.jsonl": formatHeader("kid", 1, "") + formatResponse("", 2),
	})
	sourcetest.AssertEqual(t, []string{"top subagent/ model=m input=10 usd=0.50", "top subagent/subagent model=u input=3 usd=0.00"}, slices.Sorted(slices.Values(formatCosts(rows))))
	sourcetest.AssertEqual(t, 2, len(sourcetest.ListRecords[schema.Retraction](rows)))
}

func TestStringCountsRetractTheKeysOfZeroCounts(t *testing.T) {
	readCall := func(input string) (rows *sourcetest.Rows, keys []schema.ID) {
		rows = readRows(t, map[string]string{sessions + "s.jsonl": formatMessage("assistant", 1,
			`"content":[{"type":"toolCall","name":"read"}],"usage":{"output":5,"input":`+input+`}`)})
		return rows, []schema.ID{sourcetest.ListRecords[schema.UsageEvent](rows)[0].ID, sourcetest.ListRecords[schema.ToolCall](rows)[0].ID}
	}
	rows, keys := readCall(`"100"`)
	_, expectedKeys := readCall("100")
	_, zeroKeys := readCall("0")
	retractions := sourcetest.ListRecords[schema.Retraction](rows)
	sourcetest.AssertEqual(t, expectedKeys, keys)
	sourcetest.AssertEqual(t, zeroKeys, []schema.ID{retractions[0].ID, retractions[1].ID})
}

func TestReusedCallIDsMatchTheirResults(t *testing.T) {
	rows := readRows(t, map[string]string{sessions + "a.jsonl": formatHeader("s", 0, "") +
		formatResponse("", 1, `{"type":"toolCall","id":"call_0","name":"bash","arguments":{"command":"make"}}`) +
		formatMessage("toolResult", 2, `"toolCallId":"call_0","isError":true,"content":[{"type":"text","text":"a\nb"}]`) +
		formatResponse("", 3, `{"type":"toolCall","id":"call_0","name":"read","arguments":{"path":"a.go"}}`, `{"type":"toolCall","id":"call_1","name":"x"}`) +
		formatMessage("toolResult", 4, `"toolCallId":"call_0","content":[{"type":"text","text":"hello"},{"type":"image"}]`) +
		formatMessage("bashExecution", 5, `"command":"ls"`),
	})
	var actual []string
	for _, c := range sourcetest.ListRecords[schema.ToolCall](rows) {
		actual = append(actual, fmt.Sprint(c.ToolClass, " ", c.Program, " ", c.PathHash == schema.HashPath("s", "a.go"), c.ResultBytes, c.IsError.Value))
	}
	sourcetest.AssertEqual(t, []string{"shell make false {3 true} true", "read  true {5 true} false", "other  false {0 false} false"}, actual)
}

func TestMessages(t *testing.T) {
	rows := readRows(t, map[string]string{sessions + "a.jsonl": formatHeader("s", 0, "") +
		formatMessage("user", 1, `"content":"start over"`) + formatMessage("assistant", 2, `"stopReason":"aborted"`) +
		formatMessage("user", 3, `"content":[{"type":"text","text":"start over"}]`) +
		formatEntry("custom", 4, `"message":"an extension's own"`) + formatEntry("compaction", 5, `"tokensBefore":900`),
	})
	var actual []string
	for _, m := range sourcetest.ListRecords[schema.Message](rows) {
		actual = append(actual, fmt.Sprint(m.Kind, " ", m.KeywordClass, " ", m.RepeatsPrevious.Value, m.ContextTokens.Value))
	}
	sourcetest.AssertEqual(t, []string{"prompt redo false 0", "interruption  false 0", "prompt redo true 0", "compaction  false 900"}, actual)
	sourcetest.AssertEqual(t, 0, len(sourcetest.ListRecords[schema.SkippedRecord](rows)))
}

func TestSessionDirOutsideIsolatedHomeIsIgnored(t *testing.T) {
	for setting, isExpectedRoot := range map[string]bool{"~/logs": true, t.TempDir(): false, "relative": false} {
		home := sourcetest.WriteHome(t, map[string]string{".pi/agent/settings.json": fmt.Sprintf("\uFEFF"+`{"sessionDir":%q}`, setting)})
		expected := filepath.Join(home, ".pi", "agent", "sessions")
		if isExpectedRoot {
			expected = filepath.Join(home, "logs")
		}
		roots := pi.Adapter{}.ListRoots(source.Env{Home: home, Isolated: true})
		sourcetest.AssertEqual(t, expected, roots[len(roots)-1].Path)
	}
}

func FuzzSession(f *testing.F) {
	sourcetest.Fuzz(f, pi.Adapter{}, sessions+"a.jsonl", formatHeader("s", 0, "t_old.jsonl")+formatMessage("user", 1, `"content":"hi"`)+
		formatResponse("", 2, `{"type":"toolCall","id":"c","name":"bash","arguments":{"command":"ls"}}`)+subagentResult+formatUsageEntry("u", "cache_warm", 3))
}

func TestUsageOfUnknownCallCountIsSum(t *testing.T) {
	rows := readRows(t, map[string]string{sessions + "t_s.jsonl": formatEntry("usage", 1, `"id":"a","kind":"cache_warm",`+usage) +
		formatEntry("usage", 2, `"id":"b","kind":"review",`+usage) + formatMessage("toolResult", 3, `"toolCallId":"c",`+usage)})
	sourcetest.AssertEqual(t, []string{
		"01 s auxiliary type=cache_warm 10/300/40/20 usd=0.5",
		"02 s auxiliary type=review 10/300/40/20 usd=0.5 sum",
		"03 s auxiliary type=tool 10/300/40/20 usd=0.5 sum",
	}, rows.FormatCalls())
}
