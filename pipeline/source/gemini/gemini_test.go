package gemini_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source/gemini"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/schema"
)

const (
	chats  = ".gemini/tmp/shop/chats/"
	counts = `"model":"gemini-2.5-pro","tokens":{"input":1000,"cached":600,"tool":5,"output":40,"thoughts":30,"total":1075}`
)

func formatTime(second int) string { return fmt.Sprintf("2026-03-02T10:00:%02dZ", second) }

func formatHeader(id string, second int) string {
	return fmt.Sprintf(`{"sessionId":%q,"startTime":%q}`, id, formatTime(second))
}

func formatMessage(id string, second int, kind, fields string) string {
	return fmt.Sprintf(`{"id":%q,"timestamp":%q,"type":%q,%s}`, id, formatTime(second), kind, fields)
}

func formatUserMessage(id string, second int, text string) string {
	return formatMessage(id, second, "user", fmt.Sprintf(`"content":[{"text":%q}]`, text))
}

func formatSnapshot(messages ...string) string {
	return `{"$set":{"messages":[` + strings.Join(messages, ",") + `]}}`
}

func joinLines(records ...string) string { return strings.Join(records, "\n") + "\n" }

func readRows(t *testing.T, files map[string]string) *sourcetest.Rows {
	t.Helper()
	return sourcetest.ReadHome(t, gemini.Adapter{}, sourcetest.WriteHome(t, files))
}

func TestTokenCounts(t *testing.T) {
	for name, test := range map[string]struct {
		tokens   string
		expected [4]int64 // input, cache read, output, reasoning
	}{
		"Google's convention":      {`"input":1000,"cached":600,"tool":5,"output":40,"thoughts":30,"total":1075`, [4]int64{405, 600, 70, 30}},
		"no total":                 {`"input":1000,"cached":600,"output":40,"thoughts":30`, [4]int64{400, 600, 70, 30}},
		"input excludes the cache": {`"input":1000,"cached":600,"output":40,"total":1640`, [4]int64{1000, 600, 40, 0}},
		"output includes thoughts": {`"input":1000,"output":40,"thoughts":30,"total":1040`, [4]int64{1000, 0, 40, 30}},
		"cache exceeds the input":  {`"input":100,"cached":600,"output":-1`, [4]int64{0, 100, 0, 0}},
	} {
		t.Run(name, func(t *testing.T) {
			rows := readRows(t, map[string]string{chats + "session-a.jsonl": formatMessage("m", 1, "gemini", `"tokens":{`+test.tokens+`}`)})
			e := sourcetest.ListRecords[schema.UsageEvent](rows)[0]
			sourcetest.AssertEqual(t, test.expected, [4]int64{e.InputTokens, e.CacheReadTokens, e.OutputTokens, e.ReasoningTokens.Value})
		})
	}
}

func TestCopiedCallsBelongToTheOriginalSession(t *testing.T) {
	first, second := formatMessage("m1", 1, "gemini", counts), formatMessage("m2", 2, "gemini", counts)
	rows := readRows(t, map[string]string{
		".gemini/tmp/shop/.project_root":   "\uFEFF/work/shop\r\n",
		".gemini/tmp/shop/checkpoint.json": formatMessage("not-a-chat", 1, "gemini", counts),
		// The import sorts first, and contains a call whose original log is deleted.
		chats + "session-1-aaaaaaaa.jsonl": joinLines(formatHeader("aaaaaaaa", 30), first, formatMessage("m0", 0, "gemini", counts)),
		chats + "session-2-bbbbbbbb.json":  `{"sessionId":"bbbbbbbb","startTime":"` + formatTime(0) + `","messages":[` + first + "]}",
		chats + "session-2-bbbbbbbb.jsonl": joinLines(formatHeader("bbbbbbbb", 20), formatHeader("bbbbbbbb", 0), first, second, second,
			`{"$rewindTo":"m1"}`, formatSnapshot(formatMessage("m2", 21, "gemini", `"tokens":null`), formatMessage("m3", 3, "gemini", counts))),
	})
	var actual []string
	for _, e := range sourcetest.ListRecords[schema.UsageEvent](rows) {
		actual = append(actual, fmt.Sprint(e.OccurredAt.UTC().Second(), " ", e.SessionID, " ", e.IsCopy, " ", e.Project, " ", e.OutputTokens))
	}
	sourcetest.AssertEqual(t, []string{
		"1 bbbbbbbb false /work/shop 70", "0 aaaaaaaa true /work/shop 70",
		"2 bbbbbbbb false /work/shop 70", "3 bbbbbbbb false /work/shop 70",
	}, actual)
}

func TestSubagentBelongsToItsCaller(t *testing.T) {
	rows := readRows(t, map[string]string{
		chats + "cccccccc-1/kid.jsonl": joinLines(formatHeader("kid", 2), formatMessage("m2", 3, "gemini", counts)),
		chats + "session-1-cccccccc.jsonl": joinLines(formatHeader("cccccccc-1", 0), formatMessage("m1", 1, "gemini",
			`"toolCalls":[{"id":"c","name":"invoke_agent","args":{"agent_name":"scout"},"agentId":"kid"}]`)),
	})
	e := sourcetest.ListRecords[schema.UsageEvent](rows)[0]
	sourcetest.AssertEqual(t, []string{"cccccccc-1", "subagent", "kid", "scout"}, []string{e.SessionID, e.Scope, e.AgentID, e.AgentType})
}

func TestSubagentTypeWithLargeLinesInBothLogs(t *testing.T) {
	if testing.Short() {
		t.Skip("writes 34 MiB of logs")
	}
	large := `"content":"` + strings.Repeat("x", 17<<20) + `",`
	home := sourcetest.WriteHome(t, map[string]string{
		chats + "cccccccc-1/kid.jsonl": joinLines(formatHeader("kid", 2), formatMessage("m2", 3, "gemini", large+counts)),
		chats + "session-1-cccccccc.jsonl": joinLines(formatHeader("cccccccc-1", 0), formatMessage("m1", 1, "gemini",
			large+`"toolCalls":[{"id":"c","name":"invoke_agent","args":{"agent_name":"scout"},"agentId":"kid"}]`)),
	})
	rows := sourcetest.NewIncrementalReader(t, gemini.Adapter{}, home)()
	sourcetest.AssertEqual(t, "scout", sourcetest.ListRecords[schema.UsageEvent](rows)[0].AgentType)
}

func TestProjectFromRegistry(t *testing.T) {
	rows := readRows(t, map[string]string{
		".gemini/projects.json":   "\uFEFF" + `{"projects":{"/work/shop":"shop","/work/old":"old"}}`,
		chats + "session-a.jsonl": formatMessage("m1", 1, "gemini", counts),
		fmt.Sprintf(".gemini/tmp/%x/chats/session-b.jsonl", sha256.Sum256([]byte("/work/old"))): formatMessage("m2", 2, "gemini", counts),
		".cache/.gemini/tmp/other/chats/session-c.jsonl":                                        formatMessage("m3", 3, "gemini", counts),
	})
	actual := map[int]string{}
	for _, e := range sourcetest.ListRecords[schema.UsageEvent](rows) {
		actual[e.OccurredAt.UTC().Second()] = e.Project
	}
	sourcetest.AssertEqual(t, map[int]string{1: "/work/shop", 2: "/work/old", 3: ""}, actual)
}

func formatToolCall(name, args, status, response string) string {
	return fmt.Sprintf(`{"id":%q,"name":%[1]q,"args":{%s},"status":%q,"timestamp":%q,"result":[{"functionResponse":{"response":{%s}}}]}`,
		name, args, status, formatTime(5), response)
}

var responseWithTools = formatMessage("m1", 1, "gemini", counts+`,"thoughts":[{"subject":"ab","description":"cde"}],"toolCalls":[`+
	formatToolCall("run_shell_command", `"command":"make"`, "success", `"output":"no\nExit Code: 2"`)+","+
	formatToolCall("read_file", `"file_path":"a.go"`, "success", `"output":"\nExit Code: 2"`)+","+
	formatToolCall("replace", `"file_path":"a.go"`, "error", `"error":"denied"`)+","+
	formatToolCall("web_fetch", ``, "executing", ``)+"]")

func TestToolCalls(t *testing.T) {
	rows := readRows(t, map[string]string{chats + "session-a.jsonl": joinLines(formatHeader("s", 0), formatMessage("m1", 1, "gemini", counts), responseWithTools)})
	type call struct {
		Class, Program string
		Path, Bytes    schema.Opt[int64]
		IsError        schema.Opt[bool]
	}
	var actual []call
	for _, c := range sourcetest.ListRecords[schema.ToolCall](rows) {
		actual = append(actual, call{c.ToolClass, c.Program, c.PathHash, c.ResultBytes, c.IsError})
	}
	path := schema.HashPath("s", "a.go")
	sourcetest.AssertEqual(t, []call{
		{Class: "shell", Program: "make", Bytes: schema.Some[int64](15), IsError: schema.Some(true)},
		{Class: "read", Path: path, Bytes: schema.Some[int64](13), IsError: schema.Some(false)},
		{Class: "edit", Path: path, Bytes: schema.Some[int64](6), IsError: schema.Some(true)},
		{Class: "search"},
	}, actual)
	e := sourcetest.ListRecords[schema.UsageEvent](rows)[0]
	sourcetest.AssertEqual(t, [2]int64{1, 5}, [2]int64{e.ThinkingBlocks.Value, e.ThinkingLength.Value})
}

func TestMessages(t *testing.T) {
	context := formatUserMessage("same", 0, "<session_context>x")
	rows := readRows(t, map[string]string{chats + "session-a.jsonl": joinLines(
		formatHeader("s", 0), formatSnapshot(context), formatUserMessage("u1", 1, "fix it"),
		formatMessage("r", 2, "user", `"content":[{"functionResponse":{"response":{"output":"x"}}}]`),
		formatMessage("i", 3, "info", `"content":"Request cancelled."`), `{"id":"torn`,
		formatMessage("u2", 4, "user", `"content":"fix it"`),
		formatSnapshot(context, formatUserMessage("c", 5, "<state_snapshot>x"), formatUserMessage("u2 renamed", 5, "fix it")),
	)})
	var actual []string
	for _, m := range sourcetest.ListRecords[schema.Message](rows) {
		actual = append(actual, fmt.Sprint(m.Kind, " ", m.TextLength.Value, " ", m.RepeatsPrevious.Value))
	}
	sourcetest.AssertEqual(t, []string{"framework 18 false", "prompt 6 false", "interruption 0 false", "prompt 6 true", "compaction 0 false"}, actual)
	sourcetest.AssertEqual(t, 6, sourcetest.ListRecords[schema.SkippedRecord](rows)[0].Line.Value)
}

func FuzzChat(f *testing.F) {
	sourcetest.Fuzz(f, gemini.Adapter{}, chats+"session-a.jsonl", joinLines(formatHeader("s", 0), formatUserMessage("u", 1, "hi"), responseWithTools, formatSnapshot(responseWithTools)))
}
