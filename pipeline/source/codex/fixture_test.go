package codex_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/source/codex"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/schema"
)

var epoch = time.Date(2026, 12, 1, 9, 0, 0, 0, time.UTC)

// newUUID returns a version 7 UUID whose timestamp is second seconds after epoch.
func newUUID(second int) string {
	ms := epoch.UnixMilli() + int64(second)*1000
	return fmt.Sprintf("%08x-%04x-7000-8000-%012d", ms>>16, ms&0xffff, second)
}

// shortenUUID returns the argument from which newUUID created id.
func shortenUUID(id string) string { return strings.TrimLeft(id[min(len(id), 24):], "0") }

func quoteJSON(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

// line is a rollout line without its timestamp and ordinal.
type line struct{ kind, payload string }

// timeGap advances the clock by five seconds. Every other line advances it by a millisecond.
var timeGap = line{}

func newEvent(kind, fields string) line { return line{"event_msg", `"type":"` + kind + `",` + fields} }
func newResponseItem(kind, fields string) line {
	return line{"response_item", `"type":"` + kind + `",` + fields}
}

func newSessionMeta(second int, version, fields string) line {
	return line{"session_meta", fmt.Sprintf(
		`"id":%q,"cli_version":%q,"cwd":"/src/shop","git":{"branch":"main"},"model_provider":"openai"%s`, newUUID(second), version, fields)}
}

func formatFork(second int) string { return `,"forked_from_id":"` + newUUID(second) + `"` }

func formatSpawn(second, depth int) string {
	return fmt.Sprintf(`,"source":{"subagent":{"thread_spawn":{"parent_thread_id":%q,"depth":%d,"agent_role":"explorer"}}}`, newUUID(second), depth)
}

const paginated = `,"history_mode":"paginated"`

func newTurn(second int) line { return newEvent("task_started", `"turn_id":"`+newUUID(second)+`"`) }
func newTurnContext(name string) line {
	return line{"turn_context", `"model":"` + name + `","summary":"auto"`}
}
func newSettings(fields string) line {
	return newEvent("thread_settings_applied", `"thread_settings":{`+fields+`}`)
}

// formatUsage returns a usage object whose output is a tenth of input.
func formatUsage(input int) string {
	return fmt.Sprintf(`{"input_tokens":%d,"output_tokens":%d}`, input, input/10)
}

func newTokenCount(last, total int) line {
	return newEvent("token_count", `"info":{"last_token_usage":`+formatUsage(last)+`,"total_token_usage":`+formatUsage(total)+`}`)
}

func newUsageRecord(thread int, id string, input int) line {
	return line{"token_usage_record", fmt.Sprintf(`"thread_id":%q,"response_id":%q,"usage":%s`, newUUID(thread), id, formatUsage(input))}
}

func newPrompt(text string) line { return newEvent("user_message", `"message":`+quoteJSON(text)) }

// formatRollout returns the path and contents of the rollout of thread newUUID(second).
func formatRollout(second int, lines ...line) (name, contents string) {
	var text strings.Builder
	at, ordinal := epoch.Add(time.Duration(second)*time.Second), 0
	for _, l := range lines {
		if at = at.Add(time.Millisecond); l == timeGap {
			at = at.Add(5 * time.Second)
			continue
		}
		fmt.Fprintf(&text, `{"timestamp":%q,"ordinal":%d,"type":%q,"payload":{%s}}`+"\n", at.Format(time.RFC3339Nano), ordinal, l.kind, l.payload)
		ordinal++
	}
	return ".codex/sessions/2026/12/01/rollout-2026-12-01T09-00-00-" + newUUID(second) + ".jsonl", text.String()
}

// threads maps a thread's start second to its lines.
type threads map[int][]line

func (ts threads) readRows(t *testing.T) *sourcetest.Rows {
	t.Helper()
	files := map[string]string{}
	for second, lines := range ts {
		name, contents := formatRollout(second, lines...)
		files[name] = contents
	}
	rows := sourcetest.ReadHome(t, codex.Adapter{}, sourcetest.WriteHome(t, files))
	sourcetest.AssertEqual(t, nil, sourcetest.ListRecords[schema.SkippedRecord](rows))
	return rows
}

// joinFields joins values with spaces, omitting those of the form "" or "name=".
func joinFields(values ...string) string {
	var fields []string
	for _, value := range values {
		if value != "" && !strings.HasSuffix(value, "=") {
			fields = append(fields, value)
		}
	}
	return strings.Join(fields, " ")
}

func formatOptional[T int64 | bool](o schema.Opt[T]) string {
	if !o.Valid {
		return ""
	}
	return fmt.Sprint(o.Value)
}

func formatAttribution(o schema.Attribution) string {
	text := joinFields(o.Scope, "session="+shortenUUID(o.SessionID), "agent="+shortenUUID(o.AgentID), o.AgentType, "parent="+shortenUUID(o.ParentSessionID))
	if o.IsCopy {
		return text + " copy"
	}
	return text
}
