package copilot_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source/copilot"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/schema"
)

const (
	parentID = "00000000-0000-4000-8000-00000000000a"
	forkID   = "00000000-0000-4000-8000-00000000000b"
)

func getEventsPath(sessionID string) string {
	return ".copilot/session-state/" + sessionID + "/events.jsonl"
}

func formatEvent(second int, eventType, data string) string {
	return fmt.Sprintf(`{"type":%q,"id":"e%d","timestamp":"2026-12-14T10:00:%02[2]d.000Z","data":%s}`+"\n", eventType, second, data)
}

func formatCall(second int, sessionID string, outputTokens int) string {
	return formatEvent(second, "session.usage_record", fmt.Sprintf(
		`{"usage":{"model":"gpt","inputTokens":1000,"cacheReadTokens":600,"cacheWriteTokens":300,"outputTokens":%d,"accounting":{"sourceSessionId":%q}}}`,
		outputTokens, sessionID))
}

func formatStart(second int, sessionID string) string {
	return formatEvent(second, "session.start", `{"sessionId":"`+sessionID+`","context":{"cwd":"/work/shop","branch":"main"}}`)
}

// parentEvents has two calls with equal counts, a subagent's call and a compaction.
var parentEvents = formatEvent(1, "user.message", `{"content":"Test it."}`) +
	formatCall(2, parentID, 1) + formatCall(3, parentID, 1) +
	formatEvent(4, "tool.execution_start", `{"toolCallId":"t","toolName":"bash","arguments":{"command":"make"}}`) +
	formatEvent(5, "tool.execution_complete", `{"toolCallId":"t","success":true,"result":{"content":"no\n"},"shellExecution":{"exitCode":2}}`) +
	strings.Replace(formatCall(6, "no session", 2), "{", `{"agentId":"a",`, 1) +
	formatEvent(7, "session.compaction_start", `{}`) +
	formatEvent(8, "model.model_call_success", `{"modelCall":{"model":"gpt"},"responseUsage":{"prompt_tokens":50,"completion_tokens":3}}`) +
	formatEvent(9, "session.compaction_complete", `{"success":true,"preCompactionTokens":900}`)

// The view turns, which holds the conversations, fails if it is queried.
const databaseSchema = `
	create view turns as select * from missing_table;
	create table sessions (id, cwd, branch);
	create table assistant_usage_events (
		id integer primary key, session_id default '` + parentID + `', model default 'gpt', agent_id, initiator,
		input_tokens default 1000, cache_read_tokens default 600, cache_write_tokens default 300, output_tokens, reasoning_tokens,
		total_nano_aiu, created_at default '2026-12-14 10:00:30');`

func executeSQL(t *testing.T, home, statements string) {
	t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(home, ".copilot", "session-store.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec("pragma synchronous = off;" + statements); err != nil {
		t.Fatal(err)
	}
}

func formatCalls(rows *sourcetest.Rows) []string {
	calls := rows.FormatCalls()
	for i := range calls {
		calls[i] = strings.NewReplacer(parentID, "parent", forkID, "fork").Replace(calls[i])
	}
	return calls
}

func TestEventsForksAndDatabaseCountEachCallOnce(t *testing.T) {
	home := sourcetest.WriteHome(t, map[string]string{
		getEventsPath(parentID): formatStart(0, parentID) + parentEvents,
		getEventsPath(forkID): formatStart(20, forkID) + parentEvents +
			formatEvent(21, "session.info", `{"infoType":"fork","message":"Forked from \"a\" (`+parentID+`) as \"b\" (`+forkID+`)."}`) +
			formatCall(22, forkID, 1),
	})
	// A rewind has removed the last call from the event log.
	executeSQL(t, home, databaseSchema+`
		insert into assistant_usage_events (output_tokens, agent_id, total_nano_aiu) values (1, null, null), (1, null, null), (2, 'a', null), (4, null, 25e9);
		insert into assistant_usage_events (input_tokens, cache_read_tokens, cache_write_tokens, output_tokens, initiator) values (50, null, null, 3, 'compaction');`)
	expected := []string{
		"02 parent main gpt 100/600/300/1", "03 parent main gpt 100/600/300/1", "06 parent subagent agent=a gpt 100/600/300/2",
		"08 parent auxiliary type=compaction gpt 50/0/0/3", "22 fork main parent=parent gpt 100/600/300/1", "30 parent main gpt 100/600/300/4 usd=0.25",
	}
	rows := sourcetest.ReadHome(t, copilot.Adapter{}, home)
	sourcetest.AssertEqual(t, expected, formatCalls(rows))
	sourcetest.AssertEqual(t, []string{"04 " + parentID + " main bash shell make bytes=3 failed"}, rows.FormatToolCalls())
	sourcetest.AssertEqual(t, 2, len(sourcetest.ListRecords[schema.Message](rows)))

	if err := os.Remove(filepath.Join(home, getEventsPath(parentID))); err != nil {
		t.Fatal(err)
	}
	calls := formatCalls(sourcetest.ReadHome(t, copilot.Adapter{}, home))
	if len(calls) != len(expected) || strings.Contains(strings.Join(calls, " "), "copy") {
		t.Errorf("without the parent's log the calls are %q, expected the database's %d originals", calls, len(expected))
	}
}

func TestDatabaseIsReadIncrementallyAndAfterReset(t *testing.T) {
	home := sourcetest.WriteHome(t, map[string]string{".copilot/session-store.db": ""})
	readRows := sourcetest.NewIncrementalReader(t, copilot.Adapter{}, home)
	for expectedCount, statements := range []string{
		"create table schema_version (version)",
		databaseSchema + "insert into assistant_usage_events (output_tokens) values (1)",
		"insert into assistant_usage_events (output_tokens) values (1)",
		"delete from assistant_usage_events; insert into assistant_usage_events (output_tokens) values (2)",
	} {
		executeSQL(t, home, statements)
		sourcetest.AssertEqual(t, expectedCount, len(formatCalls(readRows())))
	}
}

// formatRun returns a run with two responses, whose shutdown states these totals.
func formatRun(second, requestCount, inputTokens int, otherFields string) string {
	return formatEvent(second, "session.resume", `{}`) + formatEvent(second+1, "assistant.message", `{"apiCallId":"a"}`) +
		strings.Repeat(formatEvent(second+2, "assistant.message", `{"apiCallId":"b"}`), 2) +
		formatEvent(second+3, "session.shutdown", fmt.Sprintf(
			`{%s"modelMetrics":{"gpt":{"requests":{"count":%d},"usage":{"inputTokens":%d}}}}`, otherFields, requestCount, inputTokens))
}

func TestShutdownTotalsCoverOneRun(t *testing.T) {
	events := formatRun(10, 2, 100, "") + formatRun(20, 2, 300, "") + formatRun(30, 4, 350, "") + formatRun(40, 6, 400, `"usageAccountingWatermarks":{},`)
	rows := sourcetest.ReadHome(t, copilot.Adapter{}, sourcetest.WriteHome(t, map[string]string{
		getEventsPath(parentID): formatStart(0, parentID) + events, getEventsPath(forkID): formatStart(50, forkID) + events,
	}))
	var actual []string
	for _, total := range sourcetest.ListRecords[schema.ClientTotal](rows) {
		actual = append(actual, fmt.Sprintf("%d from second %d", total.InputTokens, total.StartedAt.UTC().Second()))
	}
	sourcetest.AssertEqual(t, []string{"100 from second 10", "300 from second 20", "50 from second 30"}, actual)
}

func TestCredentialsAreNeverOpened(t *testing.T) {
	home := sourcetest.WriteHome(t, map[string]string{getEventsPath(parentID): parentEvents, workspaceDirectory + "chatSessions/s.jsonl": journal})
	sourcetest.AssertNeverOpened(t, copilot.Adapter{}, home, ".copilot/config.json", ".copilot/mcp-config.json", ".copilot/otel/spans.jsonl",
		".copilot/session-state/s/files/events.jsonl", ".config/Code/User/globalStorage/state.vscdb", ".config/Code/User/mcp.json",
		workspaceDirectory+"state.vscdb", workspaceDirectory+"other.extension/chatSessions/s.json")
}

func FuzzEvents(f *testing.F) {
	sourcetest.Fuzz(f, copilot.Adapter{}, getEventsPath(parentID), formatStart(0, parentID)+parentEvents, formatRun(10, 2, 100, ""))
}
