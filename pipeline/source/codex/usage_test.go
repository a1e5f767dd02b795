package codex_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/codex"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/schema"
)

func formatCalls(rows *sourcetest.Rows) (formatted []string) {
	for _, e := range sourcetest.ListRecords[schema.UsageEvent](rows) {
		formatted = append(formatted, joinFields(fmt.Sprint(e.InputTokens), e.Model, e.ServiceTier, formatAttribution(e.Attribution)))
	}
	return formatted
}

func formatHistoryBase(second, end int) string {
	return fmt.Sprintf(`,"history_base":{"thread_id":%q,"end_ordinal_exclusive":%d}`, newUUID(second), end)
}

func newWorldState(fields string) line { return line{"world_state", `"state":{` + fields + `}`} }

func newApproval(responseID string, input int) line {
	return newEvent("raw_response_completed", fmt.Sprintf(`"response_id":%q,"guardian":{"model":"g"},"token_usage":%s`, responseID, formatUsage(input)))
}

func TestEachCallCountsOnce(t *testing.T) {
	legacy := []line{newSessionMeta(1, "0.130.0", ""), newTurn(2), newTurnContext("a"), timeGap, newTokenCount(100, 100), timeGap, newTokenCount(100, 100), newTokenCount(200, 300)}
	legacyCopy := []line{newSessionMeta(1, "0.130.0", ""), newTurn(2), newTurnContext("a"), newTokenCount(100, 100), newTokenCount(100, 100), newTokenCount(200, 300)}
	recent := []line{newSessionMeta(1, "0.169.0", ""), newTurn(2), newTurnContext("a"), timeGap, newUsageRecord(1, "r1", 100), newTokenCount(100, 100)}
	turnless := []line{newSessionMeta(1, "0.77.0", ""), newTurnContext("a"), newTokenCount(100, 100)}
	assistantMessage := newResponseItem("message", `"role":"assistant"`)

	for name, test := range map[string]struct {
		threads
		expected []string
	}{
		"repeats are skipped and equal calls are not": {
			threads{1: slices.Concat(legacy, []line{newEvent("token_count", `"info":null`), newTurn(30), newTokenCount(200, 300), newTokenCount(200, 500), newTokenCount(0, 500)})},
			[]string{"100 a main session=1", "200 a main session=1", "200 a main session=1"},
		},
		"a total that restarts on resume": {
			threads{1: slices.Concat(turnless, []line{newTurnContext("b"), newTokenCount(50, 50)})},
			[]string{"100 a main session=1", "50 b main session=1"},
		},
		"counts, then records, then an older client again": {
			threads{1: slices.Concat(legacy, []line{newTurn(30), newUsageRecord(1, "r1", 400), newTokenCount(400, 700), newTurn(40), newTokenCount(500, 1200), newTurn(50), assistantMessage, newTokenCount(60, 60)})},
			[]string{"100 a main session=1", "200 a main session=1", "400 a main session=1", "500 a main session=1", "60 a main session=1"},
		},
		"a count that repeats an older record": {
			threads{1: slices.Concat(recent, []line{
				newUsageRecord(1, "r2", 20), newUsageRecord(1, "r3", 30), newUsageRecord(1, "r4", 40), newUsageRecord(1, "r5", 50), newTokenCount(50, 240), newTurn(30), newTokenCount(100, 100),
			})},
			[]string{"100 a main session=1", "20 a main session=1", "30 a main session=1", "40 a main session=1", "50 a main session=1"},
		},
		"a fork's copy": {
			threads{1: legacy, 60: slices.Concat([]line{newSessionMeta(60, "0.130.0", formatFork(1))}, legacyCopy, []line{newTurn(60), newTurnContext("b"), newTokenCount(200, 300), newTokenCount(50, 350)})},
			[]string{"100 a main session=1", "200 a main session=1", "50 b main session=60 parent=1"},
		},
		"a copy whose original is deleted": {
			threads{60: slices.Concat([]line{newSessionMeta(60, "0.130.0", formatFork(1))}, legacyCopy, []line{newTurn(60), newTokenCount(50, 350)})},
			[]string{"100 a main session=1 copy", "200 a main session=1 copy", "50 a main session=60 parent=1"},
		},
		"a copy without turns ends at a time gap": {
			threads{60: slices.Concat([]line{newSessionMeta(60, "0.77.0", "")}, turnless, []line{timeGap, newTokenCount(50, 150)})},
			[]string{"100 a main session=1 copy", "50 a main session=60 parent=1"},
		},
		"migration assigns turn ids": {
			threads{1: turnless, 2: {turnless[0], newEvent("task_started", `"turn_id":"rollout-1"`), turnless[1], turnless[2]}},
			[]string{"100 a main session=1"},
		},
		"siblings with equal counters, one of them migrated": {
			threads{
				1:  legacy,
				60: {newSessionMeta(60, "0.130.0", formatFork(1)+formatSpawn(1, 1)), legacy[0], newTurn(2), newTokenCount(200, 300), newTurn(60), newTurnContext("b"), newTokenCount(50, 350)},
				61: {newSessionMeta(61, "0.130.0", formatFork(1)+formatSpawn(1, 1)+`,"session_id":"`+newUUID(61)+`"`), newTurn(2), newTokenCount(200, 300), newTurn(61), newTurnContext("b"), newTokenCount(50, 350)},
			},
			[]string{"100 a main session=1", "200 a main session=1", "50 b subagent session=1 agent=60 explorer", "50 b subagent session=1 agent=61 explorer"},
		},
		"a subagent copies counts without their records": {
			threads{1: recent, 60: {newSessionMeta(60, "0.169.0", formatFork(1)+formatSpawn(1, 1)), recent[0], newTurn(2), newTokenCount(100, 100), newTurn(60), newTurnContext("b"), newTokenCount(100, 100), newUsageRecord(60, "r2", 50), newTokenCount(50, 150)}},
			[]string{"100 a main session=1", "50 b subagent session=1 agent=60 explorer"},
		},
		"an old subagent's subagent": {
			threads{60: {newSessionMeta(60, "0.130.0", formatSpawn(1, 1))}, 70: {newSessionMeta(70, "0.130.0", formatSpawn(60, 2))}, 80: {newSessionMeta(80, "0.130.0", formatSpawn(70, 3)), newTurn(80), newTurnContext("b"), newTokenCount(50, 50)}},
			[]string{"50 b subagent session=1 agent=80 explorer"},
		},
		"a review and an approval": {
			threads{
				60: {newSessionMeta(60, "0.169.0", `,"source":{"subagent":"review"},"parent_thread_id":"`+newUUID(1)+`"`), newTurnContext("a"), newUsageRecord(60, "r1", 10)},
				70: {newSessionMeta(70, "0.169.0", `,"source":{"subagent":{"other":"guardian"}},"session_id":"`+newUUID(1)+`"`), newTurnContext("a"), newUsageRecord(70, "r2", 20)},
			},
			[]string{"10 a subagent session=1 agent=60 review", "20 a auxiliary session=1 agent=70 guardian"},
		},
		"a model switch compacts with the previous model": {
			threads{1: slices.Concat(recent, []line{
				newSettings(`"model":"b","service_tier":"priority"`), newTurn(30), newUsageRecord(1, "r2", 200), {"compacted", `"compaction_response_id":"r2"`},
				newTurnContext("b"), newSettings(`"model":"b"`), newUsageRecord(1, "r3", 30),
			})},
			[]string{"100 a main session=1", "200 a priority auxiliary session=1 compaction", "30 b main session=1"},
		},
		"an old compaction has a call only with a summary": {
			threads{1: slices.Concat(turnless, []line{{"compacted", `"message":""`}, newTokenCount(200, 300), newTokenCount(0, 300), {"compacted", `"message":"so far"`}})},
			[]string{"100 a main session=1", "200 a auxiliary session=1 compaction"},
		},
		"a fork of a fork compacts with the model at its base": {
			threads{
				1:  slices.Concat(recent, []line{newTurn(30), newTurnContext("later")}),
				60: {newSessionMeta(60, "0.169.0", formatFork(1)+formatHistoryBase(1, 5))},
				70: {newSessionMeta(70, "0.169.0", formatFork(60)+formatHistoryBase(60, 1)), newSettings(`"model":"b"`), newTurn(70), newTokenCount(100, 100), newUsageRecord(70, "r2", 200), newTurnContext("b"), newUsageRecord(70, "r3", 30)},
			},
			[]string{"100 a main session=1", "200 a main session=70 parent=60", "30 b main session=70 parent=60"},
		},
		"a record's model applies to that call only": {
			threads{1: slices.Concat(recent, []line{{"token_usage_record", `"response_id":"r2","model":"b","usage":` + formatUsage(200)}, newUsageRecord(1, "r3", 30)})},
			[]string{"100 a main session=1", "200 b main session=1", "30 a main session=1"},
		},
		"world_state names the model until the first turn_context": {
			threads{1: {
				newWorldState(`"model":"a"`), newTokenCount(10, 10), newWorldState(`"skills":{}`), newTokenCount(20, 30), newWorldState(`"model":"b"`), newTokenCount(30, 60),
				newTurnContext("c"), newWorldState(`"model":"d"`), newTokenCount(40, 100),
			}},
			[]string{"10 a main session=1", "20 a main session=1", "30 b main session=1", "40 c main session=1"},
		},
		"a fork inherits the model of its base's world_state": {
			threads{1: {recent[0], newWorldState(`"model":"a"`)}, 60: {newSessionMeta(60, "0.169.0", formatFork(1)+formatHistoryBase(1, 2)), newUsageRecord(60, "r1", 10)}},
			[]string{"10 a main session=60 parent=1"},
		},
		"an approval counts once, with or without the reviewer's rollout": {
			threads{
				1:  slices.Concat(recent, []line{newApproval("classifier", 10), newApproval("reviewer", 20), newUsageRecord(1, "r2", 30)}),
				70: {newSessionMeta(70, "0.180.0", `,"source":{"subagent":{"other":"guardian"}},"session_id":"`+newUUID(1)+`"`), newTurnContext("g"), newUsageRecord(70, "reviewer", 20)},
			},
			[]string{"100 a main session=1", "10 g auxiliary session=1 guardian", "20 g auxiliary session=1 guardian", "30 a main session=1"},
		},
		"a fork that is its own base": {
			threads{70: {newSessionMeta(70, "0.169.0", formatHistoryBase(70, 1)), newUsageRecord(70, "r1", 200)}},
			[]string{"200 main session=70"},
		},
	} {
		t.Run(name, func(t *testing.T) { sourcetest.AssertEqual(t, test.expected, formatCalls(test.readRows(t))) })
	}
}

func TestRepeatOfAnyEarlierCountIsRetracted(t *testing.T) {
	const callCount = 300
	assistantMessage := newResponseItem("message", `"role":"assistant"`)
	history := []line{newSessionMeta(1, "0.125.0", ""), newTurn(2)}
	for i := 1; i <= callCount; i++ {
		history = append(history, assistantMessage, newTokenCount(100, 100*i))
	}
	for name, test := range map[string]struct {
		lines                                 []line
		expectedNewCalls, expectedRetractions int
	}{
		"the first count":                   {[]line{newTurn(30), newTokenCount(100, 100), assistantMessage, newTokenCount(50, 150)}, 1, 1},
		"consecutive counts in two turns":   {[]line{newTurn(30), newTokenCount(100, 700), newTurn(40), newTokenCount(100, 800)}, 0, 2},
		"a repeat with the original's key":  {[]line{newTokenCount(100, 700)}, 0, 0},
		"equal counts after output":         {[]line{newTurn(30), assistantMessage, newTokenCount(100, 100)}, 1, 0},
		"a new, lower count without output": {[]line{newTurn(30), newTokenCount(70, 70)}, 1, 0},
	} {
		t.Run(name, func(t *testing.T) {
			path, before := formatRollout(1, history...)
			_, after := formatRollout(1, slices.Concat(history, test.lines)...)
			for _, initial := range []string{before, after} { // with and without a checkpoint before the repeat
				home := sourcetest.WriteHome(t, map[string]string{path: initial})
				readIncrement := sourcetest.NewIncrementalReader(t, codex.Adapter{}, home)
				readIncrement()
				sourcetest.AssertEqual(t, nil, os.WriteFile(filepath.Join(home, path), []byte(after), 0o600))
				rows := readIncrement()
				sourcetest.AssertEqual(t, callCount+test.expectedNewCalls, len(sourcetest.ListRecords[schema.UsageEvent](rows)))
				sourcetest.AssertEqual(t, test.expectedRetractions, len(sourcetest.ListRecords[schema.Retraction](rows)))
			}
		})
	}
}

func TestStringCountsRetractTheKeyOfZeroCounts(t *testing.T) {
	for _, format := range []line{
		{"token_usage_record", `"response_id":"r1","usage":{"input_tokens":%s,"output_tokens":5}`},
		newEvent("token_count", `"info":{"last_token_usage":{"input_tokens":%[1]s,"output_tokens":5},"total_token_usage":{"input_tokens":%[1]s}}`),
	} {
		readCall := func(input string) *sourcetest.Rows {
			return threads{1: {{format.kind, fmt.Sprintf(format.payload, input)}}}.readRows(t)
		}
		getKey := func(rows *sourcetest.Rows) schema.ID { return sourcetest.ListRecords[schema.UsageEvent](rows)[0].ID }
		rows := readCall(`"100"`)
		sourcetest.AssertEqual(t, getKey(readCall("100")), getKey(rows))
		sourcetest.AssertEqual(t, getKey(readCall("0")), sourcetest.ListRecords[schema.Retraction](rows)[0].ID)
	}
}

func TestRowsDoNotDependOnFieldOrder(t *testing.T) {
	path, original := formatRollout(1, newSessionMeta(1, "0.180.0", paginated), newTurn(2), newWorldState(`"model":"a"`), newPrompt("Build it."),
		newShellCall(firstID, "make"), newUsageRecord(1, "r1", 100), newCommandItem(firstID, "make", 2, "x"), newOutput(firstID, "x"), newApproval("r2", 10))
	var sorted strings.Builder
	for text := range strings.Lines(original) {
		var fields any
		sourcetest.AssertEqual(t, nil, json.Unmarshal([]byte(text), &fields))
		sourcetest.AssertEqual(t, nil, json.NewEncoder(&sorted).Encode(fields))
	}
	for _, contents := range []string{original, sorted.String()} {
		rows := sourcetest.ReadHome(t, codex.Adapter{}, sourcetest.WriteHome(t, map[string]string{path: contents}))
		sourcetest.AssertEqual(t, []string{"100 a main session=1", "10 g auxiliary session=1 guardian"}, formatCalls(rows))
		sourcetest.AssertEqual(t, []string{"exec_command shell make bytes=1 error=true"}, formatToolCalls(rows))
	}
}

func TestUsageEventColumns(t *testing.T) {
	rows := threads{1: {
		newSessionMeta(1, "0.169.0", ""), newTurn(2), newTurnContext("gpt-6"), newSettings(`"service_tier":"priority","model_provider_id":"azure"`),
		newResponseItem("reasoning", `"summary":[{"text":"Plan"}],"content":null,"encrypted_content":"0123456789"`),
		newResponseItem("reasoning", `"summary":[],"encrypted_content":"01234"`),
		newResponseItem("web_search_call", `"action":{"type":"search"}`), newResponseItem("web_search_call", `"action":{"type":"open_page"}`),
		{"token_usage_record", `"response_id":"r1","usage":{"input_tokens":1000,"cached_input_tokens":600,` +
			`"cache_write_input_tokens":500,"output_tokens":80,"reasoning_output_tokens":90}`},
	}}.readRows(t)
	actual := sourcetest.ListRecords[schema.UsageEvent](rows)[0]
	version := schema.Some(codex.Adapter{}.Describe().Version)
	some, start := schema.Some[int64], schema.NewTime(epoch)+1_000_000
	sourcetest.AssertEqual(t, schema.Attribution{
		OccurredAt: start + 9000, SessionID: newUUID(1), Scope: "main", Project: "/src/shop", GitBranch: "main",
		ClientVersion: "0.169.0", LogStartedAt: start + 1000,
	}, actual.Attribution)

	sourcetest.AssertEqual(t, schema.Counts{
		Model: "gpt-6", Provider: "azure", Provenance: "reported", CacheReadTokens: 600, CacheWriteUnknownTokens: 400,
		OutputTokens: 80, ReasoningTokens: some(80), WebSearchRequests: 1, ServiceTier: "priority", LoggedOutput: 80, CountsParserVersion: version,
	}, actual.Counts)

	sourcetest.AssertEqual(t, schema.Thinking{ThinkingBlocks: some(2), RedactedBlocks: some(1), ThinkingLength: some(15), ThinkingParserVersion: version}, actual.Thinking)
	sourcetest.AssertEqual(t, some(9), actual.Line)
}

func TestCumulativeTotalsAreDifferenced(t *testing.T) {
	newTotal := func(input int) line {
		return newEvent("token_count", `"info":{"total_token_usage":`+formatUsage(input)+`}`)
	}
	var actual []string
	for _, e := range sourcetest.ListRecords[schema.UsageEvent](threads{1: {newTotal(100), newTotal(100), newTotal(250), newTurn(30), newTotal(100), newTotal(40)}}.readRows(t)) {
		actual = append(actual, fmt.Sprint(e.InputTokens, " ", e.Provenance, " ", shortenUUID(e.SessionID)))
	}
	sourcetest.AssertEqual(t, []string{"100 derived 1", "150 derived 1", "40 derived 1"}, actual)
}

func TestArchivedAndCompressedRollouts(t *testing.T) {
	encoder, _ := zstd.NewWriter(nil)
	compress := func(text string) string { return string(encoder.EncodeAll([]byte(text), nil)) }
	first, firstText := formatRollout(1, newTurnContext("a"), newUsageRecord(1, "r1", 100))
	_, staleText := formatRollout(1, newTurnContext("a"), newUsageRecord(1, "stale", 999))
	second, secondText := formatRollout(60, newTurnContext("a"), newUsageRecord(60, "r2", 200))
	home := sourcetest.WriteHome(t, map[string]string{
		first: firstText, first + ".zst": compress(staleText),
		".codex/archived_sessions/" + filepath.Base(second) + ".zst": compress(secondText),
	})
	sourcetest.AssertEqual(t, []string{"100 a main session=1", "200 a main session=60"}, formatCalls(sourcetest.ReadHome(t, codex.Adapter{}, home)))
}

func TestInvalidLinesAreSkipped(t *testing.T) {
	name, text := formatRollout(1, newTurnContext("a"), line{"world_state", `"model":[]`}, line{"turn_context", `"model":7`}, newUsageRecord(1, "r1", 100))
	rows := sourcetest.ReadHome(t, codex.Adapter{}, sourcetest.WriteHome(t, map[string]string{name: "{\"type\":\"turn_c\n" + text}))
	var skipped []string
	for _, s := range sourcetest.ListRecords[schema.SkippedRecord](rows) {
		skipped = append(skipped, formatOptional(s.Line))
	}
	sourcetest.AssertEqual(t, []string{"1", "4"}, skipped)
	sourcetest.AssertEqual(t, []string{"100 a main session=1"}, formatCalls(rows))
}

func TestCheckpointSizeIsBounded(t *testing.T) {
	lines := []line{newSessionMeta(1, "0.169.0", paginated)}
	for i := range 2000 {
		id := fmt.Sprintf("call_%020d", i)
		lines = append(lines, newTurn(2+i), newPrompt("go on"), newShellCall(id, "make"), newTokenCount(100+i, 1000*i), newUsageRecord(1, id, 100+i), newOutput(id, "done"))
	}
	name, text := formatRollout(1, lines...)
	path := filepath.Join(sourcetest.WriteHome(t, map[string]string{name: text}), name)
	info, _ := os.Stat(path)
	input := codex.Adapter{}.ListInputs([]source.Tree{{Files: []source.File{{Path: path, Size: info.Size()}}}})[0]
	checkpoint, err := input.Read(t.Context(), input.File, nil, source.NewDiscardSink(1<<16))
	if err != nil || len(checkpoint) == 0 || len(checkpoint) > 5000 {
		t.Errorf("checkpoint size %d, expected 1 to 5000 bytes; error: %v", len(checkpoint), err)
	}
}

func FuzzRollout(f *testing.F) {
	name, usage := formatRollout(60, newSessionMeta(60, "0.169.0", formatFork(1)+formatHistoryBase(60, 1)+formatSpawn(60, 2)), newSessionMeta(1, "0.130.0", ""), newTurn(2),
		newTokenCount(100, 100), newUsageRecord(60, "r1", 200), line{"compacted", `"compaction_response_id":"r1"`}, newPrompt("hello"))
	_, tools := formatRollout(60, newSessionMeta(60, "0.169.0", paginated), newShellCall("call_1", "ls"), newOutput("call_1", "Exit code: 1\n"),
		newScriptCall("call_2", "/* a */ tools.exec_command({cmd: `ls\\x41`}); tools.apply_patch('*** Begin Patch')"), newCommandItem("exec-1", "ls", 0, "a"), newOutput("call_2", "b"))
	sourcetest.Fuzz(f, codex.Adapter{}, name, usage, tools)
}
