package opencode_test

import (
	"strings"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/schema"
)

const v2Content = `"content":[
	{"type":"reasoning","text":"","state":{"signature":"abcd"}},
	{"type":"tool","id":"c1","name":"shell","state":{"status":"completed","input":{"command":"make"},
		"content":[{"type":"text","text":"a\n"},{"type":"text","text":"bc"}],"metadata":{"exit":2}}},
	{"type":"tool","id":"c2","name":"read","state":{"status":"error","input":{"path":"x"},"error":{"type":"unknown","message":"denied"}}},
	{"type":"tool","id":"c3","name":"edit","state":{"status":"streaming","input":"{\"pa"}}]`

var titleCall = formatRecord(1, `"cost":0.25,"tokens":{"input":7,"output":3}`)

func TestV2CountsForksSubagentsAndCompactions(t *testing.T) {
	c := newFakeClient(t, v2Tables, nil)
	c.addV2Session("top", "", "", 0)
	c.addV2Session("child", "top", "", 2)
	c.addV2Session("fork", "", "top", 10)
	c.addV2Message("top", "m1", "assistant", formatV2Response(1, v2Tokens))
	c.addV2Usage("top", titleCall)
	c.addV2Message("child", "m2", "assistant", formatV2Response(3, v2Tokens, `"agent":"explore"`))
	c.addV2Message("fork", "copy", "assistant", formatV2Response(1, v2Tokens))
	c.addV2Message("fork", "m3", "compaction", formatV2Response(11, v2Tokens, `"status":"completed"`))
	c.addV2Message("fork", "unfinished", "assistant", formatRecord(12))
	rows := c.read()
	sourcetest.AssertEqual(t, []string{
		"01 top main parent= agent=/ copy=false", "03 top subagent parent= agent=child/explore copy=false",
		"11 fork auxiliary parent=top agent=/compaction copy=false",
	}, formatAttributions(rows))
	// Each call has 10 + 300 + 40 + 25 tokens and costs $0.50. The title call has 7 + 3 and costs $0.25.
	sourcetest.AssertEqual(t, []string{"fork 10 300 40 25 0.5", "top 27 600 80 53 1.25"}, formatTotals(rows))
}

func TestV2TotalIncludesUnchangedSubagents(t *testing.T) {
	c := newFakeClient(t, v2Tables, nil)
	c.addV2Session("top", "", "", 0)
	c.addV2Session("child", "top", "", 2)
	c.addV2Message("child", "m1", "assistant", formatV2Response(3, v2Tokens))
	read := sourcetest.NewIncrementalReader(t, adapter, c.home)
	read()
	c.addV2Usage("top", titleCall)
	sourcetest.AssertEqual(t, []string{"top 10 300 40 25 0.5", "top 17 300 40 28 0.75"}, formatTotals(read()))
}

func TestV2UpgradeCountsEachCallOnce(t *testing.T) {
	const (
		v1Inclusive = `"input":10,"output":20,"reasoning":5,"total":30`
		migrated    = `"input":10,"output":20,"reasoning":5`
	)
	c := newFakeClient(t, v1Tables+v2Tables, nil)
	for id, second := range map[string]int{"old": 0, "v1fork": 5} {
		c.addV1Session(id, "", second)
		c.addV2Session(id, "", "", second)
		c.putV1Message(id, id+"-m", formatV1Response(1, v1Inclusive))
		c.addV2Message(id, id+"-m", "assistant", formatV2Response(1, migrated))
	}
	c.addV2Message("v1fork", "new", "assistant", formatV2Response(8, migrated))
	c.addV2Session("v2fork", "", "old", 20)
	c.addV2Message("v2fork", "copy", "assistant", formatV2Response(1, migrated))
	rows := c.read()
	sourcetest.AssertEqual(t, []string{"old 20", "v1fork 25"},
		formatRows(rows, func(e schema.UsageEvent) []any { return []any{e.SessionID, e.OutputTokens} }))
	// The client's total for v1fork also includes the copy.
	sourcetest.AssertEqual(t, []string{"v1fork 10 0 0 25 0.5"}, formatTotals(rows))
}

func TestV2TableWithoutSessionV2IsReadOnlyForSessionsWithoutV1Messages(t *testing.T) {
	c := newFakeClient(t, v1Tables+v2Tables, nil)
	c.putV1Message("v1", "m1", formatV1Response(1, v1Tokens))
	c.addV2Message("v1", "mirror", "assistant", formatV2Response(2, v2Tokens))
	c.addV2Message("prerelease", "m2", "assistant", formatV2Response(3, v2Tokens))
	c.exec(`drop table session_v2`)
	sourcetest.AssertEqual(t, []string{"01 v1 main parent= agent=/ copy=false", "03 prerelease main parent= agent=/ copy=false"},
		formatAttributions(c.read()))
}

func TestV2ContentAndMessages(t *testing.T) {
	c := newFakeClient(t, v2Tables, nil)
	c.addV2Session("s", "", "", 0)
	c.addV2Message("s", "m1", "user", formatRecord(1, `"text":"fix it"`))
	c.addV2Message("s", "m2", "assistant", formatV2Response(2, v2Tokens, v2Content))
	c.exec(`insert into session_part values ('m2', 's', 'tool', 'c4', '{"name":"grep","state":{"status":"running"}}')`)
	c.addV2Message("s", "m3", "idle", formatRecord(3, `"outcome":"interrupted"`))
	c.addV2Message("s", "m4", "synthetic", formatRecord(4, `"text":"note"`))
	c.addV2Message("s", "m5", "user", formatRecord(5, `"text":"fix it"`))
	c.addV2Message("s", "m6", "compaction", formatRecord(6, `"status":"running"`))
	c.addV2Message("s", "m7", "compaction", formatV2Response(7, "", `"status":"completed"`))
	rows := c.read()
	sourcetest.AssertEqual(t, []string{"read  6 {true true}", "search  0 {false false}", "shell make 4 {true true}"}, formatToolCalls(rows))
	sourcetest.AssertEqual(t, []string{
		"1 prompt 6 false", "3 interruption 0 false", "4 framework 4 false", "5 prompt 6 true", "7 compaction 0 false",
	}, formatMessages(rows))
	sourcetest.AssertEqual(t, []string{"25 5 1 4"}, formatRows(rows, func(e schema.UsageEvent) []any {
		return []any{e.OutputTokens, e.ReasoningTokens.Value, e.RedactedBlocks.Value, e.ThinkingLength.Value}
	}))
}

func TestV2DelegatedTurnsAreTotals(t *testing.T) {
	formatTurn := func(second int, tokens string, fields ...string) string {
		return strings.Replace(formatV2Response(second, tokens, fields...), "openai", "claude-agent", 1)
	}
	first := formatTurn(2, `"input":200`, `"content":[{"type":"tool","id":"c","name":"shell","native":{"sessionID":"a"}}]`)
	c := newFakeClient(t, v2Tables, nil)
	c.addV2Session("s", "", "", 0)
	c.addV2Message("s", "no transcript", "assistant", formatTurn(1, `"input":100`))
	c.addV2Message("s", "in content", "assistant", first)
	c.addV2Message("s", "no content", "assistant", formatTurn(3, `"input":300`))
	c.addV2Message("s", "in part", "assistant", formatTurn(4, `"input":400`))
	c.exec(`insert into session_part values ('in part', 's', 'text', null, '{"native":{"sessionID":"b"}}')`)
	c.addV2Session("fork", "", "s", 10)
	c.addV2Message("fork", "copy", "assistant", first)
	rows := c.read()
	sourcetest.AssertEqual(t, []string{"01 s main parent= agent=/ copy=false"}, formatAttributions(rows))
	sourcetest.AssertEqual(t, []string{"a 200 0 0 0 0.5 claude", "a 300 0 0 0 0.5 claude", "b 400 0 0 0 0.5 claude", "s 100 0 0 0 0.5"}, formatTotals(rows))
	sourcetest.AssertEqual(t, nil, formatToolCalls(rows))
}

// FuzzV2Message checks that no row causes another row's call to be lost.
func FuzzV2Message(f *testing.F) {
	f.Add("assistant", formatV2Response(2, v2Tokens, v2Content))
	f.Add("user", formatRecord(2, `"text":"fix it"`))
	f.Fuzz(func(t *testing.T, messageType, data string) {
		c := newFakeClient(t, v2Tables, nil)
		c.addV2Session("s", "", "", 0)
		c.addV2Message("s", "valid", "assistant", formatV2Response(1, v2Tokens))
		c.exec(`insert into session_message values ('fuzzed', 's', ?, 0, 0, ?)`, messageType, data)
		if len(formatAttributions(c.read())) == 0 {
			t.Error("the valid message produced no call")
		}
	})
}
