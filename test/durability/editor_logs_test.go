package durability

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// writeDocument writes twelve elements into the %s of format, as writeLines writes lines.
func writeDocument(t testing.TB, path, format, separator string, element func(i int, at time.Time) string) {
	var elements []string
	for i := range 12 {
		elements = append(elements, element(i, logsEnd.AddDate(0, 0, 4*i-48)))
	}
	writeFile(t, path, fmt.Appendf(nil, format, strings.Join(elements, separator)))
}

// writeCopilotSessions writes event logs, and a database that has two of every three of their calls.
func writeCopilotSessions(t testing.TB, home string) {
	statements := `create table sessions (id, cwd, branch);
		create table assistant_usage_events (
			id integer primary key, session_id, model, input_tokens, output_tokens, created_at,
			agent_id, initiator, cache_read_tokens, cache_write_tokens, reasoning_tokens, total_nano_aiu);`
	for _, sessionID := range []string{"a", "b", "c"} {
		writeLines(t, filepath.Join(home, ".copilot", "session-state", sessionID, "events.jsonl"), func(i int, at time.Time) string {
			timestamp := at.Format(time.RFC3339)
			if i%3 > 0 {
				statements += fmt.Sprintf(`insert into assistant_usage_events (session_id, model, input_tokens, output_tokens, created_at)
					values ('%s', 'gpt-5', %d, 9, '%s');`, sessionID, 100+i, timestamp)
			}
			return strings.NewReplacer("$ID", fmt.Sprint(sessionID, i), "$AT", timestamp, "$INPUT", fmt.Sprint(100+i)).Replace(
				`{"type":"session.resume","id":"r$ID","timestamp":"$AT","data":{"context":{"cwd":"/work/shop"}}}
{"type":"user.message","id":"p$ID","timestamp":"$AT","data":{"content":"continue"}}
{"type":"session.usage_record","id":"u$ID","timestamp":"$AT","data":{"usage":{"model":"gpt-5","inputTokens":$INPUT,"outputTokens":9}}}
{"type":"tool.execution_start","id":"s$ID","timestamp":"$AT","data":{"toolCallId":"t","toolName":"bash","arguments":{"command":"ls"}}}
{"type":"tool.execution_complete","id":"c$ID","timestamp":"$AT","data":{"toolCallId":"t","success":true}}
{"type":"session.shutdown","id":"e$ID","timestamp":"$AT","data":{"modelMetrics":{"gpt-5":{"usage":{"inputTokens":$INPUT}}}}}`)
		})
	}
	db := requireValue(sql.Open("sqlite", filepath.Join(home, ".copilot", "session-store.db")+"?_pragma=synchronous(off)"))
	requireValue(db.ExecContext(t.Context(), statements))
	requireNoError(t, db.Close())
}

func writeCopilotChats(t testing.TB, home string) {
	for _, name := range []string{"0a1b2c3d", "4e5f6a7b"} {
		path := filepath.Join(home, ".config", "Code", "User", "workspaceStorage", "w", "chatSessions", name+".jsonl")
		writeLines(t, path, func(i int, at time.Time) string {
			return fmt.Sprintf(`{"kind":2,"k":["requests"],"i":%[1]d,"v":[{"requestId":"%[2]s-%[3]d","timestamp":%[3]d,"modelId":"copilot/gpt-5"}]}
{"kind":1,"k":["requests",%[1]d,"result"],"v":{"metadata":{"promptTokens":100,"outputTokens":5}}}
{"kind":1,"k":["requests",%[1]d,"modelTotals"],"v":[{"model":"gpt-5","inputTokens":300,"outputTokens":9}]}`, i/2, name, at.UnixMilli())
		})
	}
}

// writeCursorExports writes exports of the same rows, which grow from one to the next.
func writeCursorExports(t testing.TB, home string) {
	const format = "Date,Model,Input (w/ Cache Write),Input (w/o Cache Write),Cache Read,Output Tokens,Total Tokens\n%s"
	for size := range 3 {
		writeDocument(t, filepath.Join(home, "exports", fmt.Sprint(size, ".csv")), format, "\n", func(i int, at time.Time) string {
			return fmt.Sprintf("%s,auto,0,%d,0,1,%d", at.Format("2006-01-02T15:04:05.000Z"), i*size, i*size+1)
		})
	}
}

func writeClineSessions(t testing.TB, home string) {
	for _, sessionID := range []string{"0a1b2c3d", "4e5f6a7b"} {
		path := filepath.Join(home, ".cline", "data", "sessions", sessionID, sessionID+".messages.json")
		writeDocument(t, path, `{"sessionId":"`+sessionID+`","messages":[%s]}`, ",", func(i int, at time.Time) string {
			return fmt.Sprintf(`{"id":"m%d","role":"assistant","ts":%d,"metrics":{"inputTokens":100,"outputTokens":9},
				"content":[{"type":"tool_use","id":"t","name":"run_commands","input":{"commands":["ls"]}}]}`, i, at.UnixMilli())
		})
	}
}

func newTaskWriter(extensionID string) func(testing.TB, string) {
	return func(t testing.TB, home string) {
		for _, taskID := range []string{"1", "2", "3"} {
			path := filepath.Join(home, ".config", "Code", "User", "globalStorage", extensionID, "tasks", taskID, "ui_messages.json")
			writeDocument(t, path, "[%s]", ",", func(i int, at time.Time) string {
				kind := []string{"api_req_started", "command", "deleted_api_reqs"}[i%3]
				return fmt.Sprintf(`{"ts":%d,"say":%q,"text":"{\"tokensIn\":100,\"tokensOut\":9}"}`, at.UnixMilli(), kind)
			})
		}
	}
}
