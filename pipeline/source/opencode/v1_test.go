package opencode_test

import (
	"strings"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/schema"
)

const messageFile = storageDirectory + "message/s/m.json"

func readFiles(t *testing.T, files map[string]string) *sourcetest.Rows {
	return sourcetest.ReadHome(t, adapter, sourcetest.WriteHome(t, files))
}

func TestV1ReasoningIsCountedOnce(t *testing.T) {
	for name, test := range map[string]struct{ message, expected string }{
		"excluded from output":  {formatV1Response(1, v1Tokens), "25 5"},
		"included in output":    {formatV1Response(1, `"input":10,"output":20,"reasoning":5,"total":30`), "20 5"},
		"no total":              {formatV1Response(1, `"output":20,"reasoning":5`), "20 5"},
		"no total, from Google": {strings.Replace(formatV1Response(1, `"output":20,"reasoning":5`), "openai", "google-vertex", 1), "25 5"},
		"greater than output":   {formatV1Response(1, `"output":2,"reasoning":5`), "7 5"},
		"BOM and CRLF":          {"\uFEFF" + formatV1Response(1, v1Tokens) + "\r\n", "25 5"},
	} {
		t.Run(name, func(t *testing.T) {
			sourcetest.AssertEqual(t, []string{test.expected}, formatRows(readFiles(t, map[string]string{messageFile: test.message}),
				func(e schema.UsageEvent) []any { return []any{e.OutputTokens, e.ReasoningTokens.Value} }))
		})
	}
}

func TestV1AttributesForksAndSubagentsInBothFormats(t *testing.T) {
	c := newFakeClient(t, v1Tables, map[string]string{
		storageDirectory + "session/p/old.json":  formatRecord(0),
		storageDirectory + "session/p/json.json": `{"parentID":"old"}`,
		storageDirectory + "message/old/m1.json": formatV1Response(1, v1Tokens),
		storageDirectory + "message/json/m.json": formatV1Response(5, v1Tokens, `"mode":"general"`),
	})
	c.addV1Session("old", "", 0)
	c.addV1Session("child", "old", 2)
	c.addV1Session("grandchild", "child", 3)
	c.addV1Session("fork", "", 10)
	c.putV1Message("fork", "copy", formatV1Response(1, v1Tokens))
	c.putV1Message("old", "m1", formatV1Response(1, v1Tokens))
	c.putV1Message("grandchild", "m2", formatV1Response(4, v1Tokens, `"agent":"explore"`))
	c.putV1Message("fork", "m3", formatV1Response(11, v1Tokens, `"summary":true`))
	c.putV1Message("fork", "unfinished", formatV1Response(12, `"input":0`))
	sourcetest.AssertEqual(t, []string{
		"01 old main parent= agent=/ copy=false", "04 old subagent parent= agent=grandchild/explore copy=false",
		"05 old subagent parent= agent=json/general copy=false", "11 fork auxiliary parent=old agent=/compaction copy=false",
	}, formatAttributions(c.read()))
}

func TestV1RecoversUndoneCallsFromEvents(t *testing.T) {
	c := newFakeClient(t, v1Tables+`create table event (aggregate_id, type, data)`, nil)
	c.addV1Session("s", "", 0)
	c.putV1Message("s", "kept", formatV1Response(1, v1Tokens))
	for _, event := range [][2]string{
		{"message.updated.1", `{"info":` + formatV1Response(1, v1Tokens, `"id":"kept"`) + `}`},
		{"message.updated.1", `{"info":` + formatV1Response(2, `"input":0`, `"id":"undone"`) + `}`},
		{"message.part.updated.1", `{"part":{"id":"p","messageID":"undone","type":"reasoning","text":""}}`},
		{"message.part.updated.1", `{"part":{"id":"p","messageID":"undone","type":"reasoning","metadata":{"anthropic":{"signature":"abc"}}}}`},
		{"message.updated.1", `{"info":` + formatV1Response(2, v1Tokens, `"id":"undone"`) + `}`},
		{"message.removed.1", `{"messageID":"undone"}`},
	} {
		c.exec(`insert into event values ('s', ?, ?)`, event[0], event[1])
	}
	sourcetest.AssertEqual(t, []string{"10 300 40 25 0 0", "10 300 40 25 1 3"}, formatRows(c.read(), func(e schema.UsageEvent) []any {
		return []any{e.InputTokens, e.CacheReadTokens, e.CacheWriteUnknownTokens, e.OutputTokens, e.ThinkingBlocks.Value, e.ThinkingLength.Value}
	}))
}

func formatToolCalls(rows *sourcetest.Rows) []string {
	return formatRows(rows, func(c schema.ToolCall) []any { return []any{c.ToolClass, c.Program, c.ResultBytes.Value, c.IsError} })
}

func TestV1RereadsOnlyChangedSessions(t *testing.T) {
	c := newFakeClient(t, v1Tables, nil)
	c.addV1Session("s", "", 0)
	c.putV1Message("s", "m", formatV1Response(1, `"input":0`), formatV1Shell("running", `"time":{}`))
	read := sourcetest.NewIncrementalReader(t, adapter, c.home)
	sourcetest.AssertEqual(t, []string{"shell make 0 {false false}"}, formatToolCalls(read()))

	c.exec(`update part set data = ?`, formatV1Shell("completed", `"output":"a\nb","metadata":{"exit":2}`))
	sourcetest.AssertEqual(t, []string{"shell make 3 {true true}"}, formatToolCalls(read()))

	c.putV1Message("s", "m", formatV1Response(1, v1Tokens))
	sourcetest.AssertEqual(t, 1, len(formatAttributions(read())))

	// This update leaves time_updated unchanged, so a second call would prove an unnecessary read.
	c.exec(`update message set data = ?`, formatV1Response(2, v1Tokens))
	sourcetest.AssertEqual(t, 1, len(formatAttributions(read())))
}

func TestV1EachStepIsACall(t *testing.T) {
	c := newFakeClient(t, v1Tables, nil)
	c.putV1Message("s", "m", formatV1Response(1, v1Tokens),
		`{"type":"step-finish","cost":0.125,"tokens":{"input":7}}`, `{"type":"step-finish","cost":0.375,"tokens":{`+v1Tokens+`}}`)
	sourcetest.AssertEqual(t, []string{"10 0.375", "7 0.125"},
		formatRows(c.read(), func(e schema.UsageEvent) []any { return []any{e.InputTokens, e.ReportedCostUSD.Value} }))
}

func TestV1Messages(t *testing.T) {
	c := newFakeClient(t, v1Tables, nil)
	text := `{"type":"text","text":"fix it"}`
	c.putV1Message("s", "m1", formatRecord(1, `"role":"user"`), text, `{"type":"text","text":"a file","synthetic":true}`)
	c.putV1Message("s", "m2", formatV1Response(2, `"input":0`, `"error":{"name":"MessageAbortedError"}`), text)
	c.putV1Message("s", "m3", `{"role":"assis`)
	c.putV1Message("s", "m4", formatRecord(4, `"role":"user"`), text)
	c.putV1Message("s", "m5", formatV1Response(5, v1Tokens, `"agent":"compaction"`))
	rows := c.read()
	sourcetest.AssertEqual(t, []string{
		"1 framework 6 false", "1 prompt 6 false", "2 interruption 0 false", "4 prompt 6 true", "5 compaction 0 false",
	}, formatMessages(rows))
	sourcetest.AssertEqual(t, []string{"3"}, formatRows(rows, func(s schema.SkippedRecord) []any { return []any{s.Line.Value} }))
}

func FuzzV1Message(f *testing.F) {
	sourcetest.Fuzz(f, adapter, messageFile, formatRecord(1, `"role":"user"`), formatV1Response(1, v1Tokens, `"summary":true`))
}

// FuzzV1Part checks that no part causes its message's call to be lost.
func FuzzV1Part(f *testing.F) {
	f.Add(formatV1Shell("completed", `"output":"a","metadata":{"exit":0}`))
	f.Add(`{"type":"reasoning","text":"a","metadata":{"anthropic":{"signature":"b"}}}`)
	f.Fuzz(func(t *testing.T, part string) {
		rows := readFiles(t, map[string]string{messageFile: formatV1Response(1, v1Tokens), storageDirectory + "part/m/p.json": part})
		if !strings.Contains(part, "cost") { // a step's cost can exceed the lake's limit
			sourcetest.AssertEqual(t, 1, len(formatAttributions(rows)))
		}
	})
}
