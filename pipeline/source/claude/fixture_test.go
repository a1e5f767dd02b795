package claude_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source/claude"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/schema"
)

const (
	projectDir   = ".claude/projects/-work-shop/"
	sessionPath  = projectDir + "s1.jsonl"
	subagentPath = projectDir + "s1/subagents/agent-x.jsonl"

	// Message ids in Anthropic's format.
	idA = "msg_01AaXq7Lm2Rt9Vb4Nc8Kd3Zp"
	idB = "msg_01BbHw5Jy6Fs1Ug0Ie2Ox7Wn"
	idC = "msg_01CcMk3Pd8Tz4Ya6Qr1Sv9El"

	defaultUsage = `"input_tokens":10,"output_tokens":50`
)

// formatLine returns a line of session s1, logged second seconds after 10:00.
func formatLine(lineType string, second int, fields string) string {
	return fmt.Sprintf(`{"parentUuid":null,"sessionId":"s1","cwd":"/work/shop/src","uuid":"u%d",%s,"type":%q,"timestamp":"2026-12-28T10:00:%02dZ"}`+"\n",
		second, fields, lineType, second)
}

func formatResponse(second int, id, content, usage string) string {
	return formatLine("assistant", second,
		fmt.Sprintf(`"message":{"id":%q,"model":"opus","stop_reason":"end_turn","content":[%s],"usage":{%s}}`, id, content, usage))
}

func formatPrompt(second int, text string) string {
	return formatLine("user", second, fmt.Sprintf(`"message":{"content":%q}`, text))
}

func formatToolResult(second int, callID, fields string) string {
	return formatLine("user", second, fmt.Sprintf(`"message":{"content":[{"type":"tool_result","tool_use_id":%q,%s}]}`, callID, fields))
}

func formatProgress(second int, nestedLine string) string {
	return formatLine("progress", second, `"data":{"type":"agent_progress","agentId":"x","message":`+strings.TrimSpace(nestedLine)+`}`)
}

func addFields(fields, line string) string { return "{" + fields + "," + line[1:] }

func markAsSubagent(line string) string { return addFields(`"isSidechain":true,"agentId":"x"`, line) }

func removeStopReason(line string) string { return strings.Replace(line, `"end_turn"`, "null", 1) }

func moveToSession(sessionID, lines string) string {
	return strings.ReplaceAll(lines, `"sessionId":"s1"`, `"sessionId":"`+sessionID+`"`)
}

func readFiles(t *testing.T, files map[string]string) *sourcetest.Rows {
	t.Helper()
	return sourcetest.ReadHome(t, claude.Adapter{}, sourcetest.WriteHome(t, files))
}

// formatCalls returns "session/scope model input read 5m 1h unknown output" for each call, sorted.
func formatCalls(rows *sourcetest.Rows) []string {
	var calls []string
	for _, e := range sourcetest.ListRecords[schema.UsageEvent](rows) {
		calls = append(calls, fmt.Sprint(e.SessionID, "/", e.Scope, " ", e.Model, " ", e.InputTokens, e.CacheReadTokens,
			e.CacheWrite5mTokens, e.CacheWrite1hTokens, e.CacheWriteUnknownTokens, e.OutputTokens))
	}
	slices.Sort(calls)
	return calls
}
