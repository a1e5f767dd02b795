package claude_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source/claude"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/schema"
)

const fallbackUsage = `"iterations":[{"type":"message","model":"fable","input_tokens":7,"output_tokens":9},{"type":"fallback_message",` + defaultUsage + `}]`

func TestCalls(t *testing.T) {
	const mainCall, subagentCall = "s1/main opus 10 0 0 0 0 50", "s1/subagent opus 10 0 0 0 0 50"
	for name, test := range map[string]struct {
		files    map[string]string
		expected []string // as in formatCalls
	}{
		"largest output of several lines": {
			map[string]string{sessionPath: formatResponse(1, idA, "", `"input_tokens":10,"output_tokens":2`) + formatResponse(2, idA, "", defaultUsage)},
			[]string{mainCall},
		},
		"cache writes beyond the split have an unknown lifetime": {
			map[string]string{sessionPath: formatResponse(1, idA, "",
				`"cache_creation_input_tokens":100,"cache_creation":{"ephemeral_5m_input_tokens":30,"ephemeral_1h_input_tokens":60},"output_tokens":50`)},
			[]string{"s1/main opus 0 0 30 60 10 50"},
		},
		"cache lifetimes are summed over passes": {
			map[string]string{sessionPath: formatResponse(1, idA, "",
				`"cache_creation_input_tokens":100,"cache_creation":{"ephemeral_1h_input_tokens":30},"output_tokens":50,"iterations":[`+
					`{"type":"message","cache_creation":{"ephemeral_1h_input_tokens":30}},`+
					`{"type":"message","cache_creation":{"ephemeral_5m_input_tokens":20,"ephemeral_1h_input_tokens":50}}]`)},
			[]string{"s1/main opus 0 0 20 80 0 50"},
		},
		"float, string, null and negative counts": {
			map[string]string{sessionPath: formatResponse(1, idA, "", `"input_tokens":"100","cache_read_input_tokens":-4,"cache_creation":null,"output_tokens":5e1`)},
			[]string{"s1/main opus 100 0 0 0 0 50"},
		},
		"marked copy belongs to the original session": {
			map[string]string{projectDir + "f.jsonl": moveToSession("f", addFields(`"requestSessionId":"s1"`, formatResponse(1, idA, "", defaultUsage)))},
			[]string{mainCall},
		},
		"unmarked copy belongs to the older log": {
			map[string]string{
				projectDir + "a.jsonl": moveToSession("a", formatLine("queue-operation", 30, `"operation":"enqueue"`)+formatResponse(1, idA, "", defaultUsage)),
				sessionPath:            formatResponse(1, idA, "", defaultUsage),
			},
			[]string{mainCall},
		},
		"subagent's replay belongs to the parent": {
			map[string]string{
				subagentPath: markAsSubagent(formatResponse(0, idA, "", `"input_tokens":10,"output_tokens":3`)) + markAsSubagent(formatResponse(3, idB, "", defaultUsage)),
				sessionPath:  formatResponse(1, idA, "", defaultUsage),
			},
			[]string{mainCall, subagentCall},
		},
		"zeroed copy is counted only from its passes": {
			map[string]string{sessionPath: formatResponse(1, idA, "", `"input_tokens":0,"iterations":[{"type":"message",`+defaultUsage+`}]`) +
				formatResponse(2, idB, "", `"input_tokens":0,"cache_creation":{"ephemeral_5m_input_tokens":30}`)},
			[]string{mainCall},
		},
		"advisor pass": {
			map[string]string{sessionPath: strings.Repeat(
				formatResponse(1, idA, "", defaultUsage+`,"iterations":[{"type":"advisor_message","model":"fable","input_tokens":7,"output_tokens":9}]`), 2)},
			[]string{"s1/auxiliary fable 7 0 0 0 0 9", mainCall},
		},
		"compaction pass": {
			map[string]string{subagentPath: markAsSubagent(formatResponse(1, idA, "",
				defaultUsage+`,"iterations":[{"type":"compaction","input_tokens":7,"output_tokens":9},{"type":"message",`+defaultUsage+`}]`))},
			[]string{"s1/auxiliary opus 7 0 0 0 0 9", subagentCall},
		},
		"declined pass and its zeroed copy": {
			map[string]string{
				sessionPath:            formatResponse(1, idA, "", defaultUsage+","+fallbackUsage),
				projectDir + "t.jsonl": moveToSession("t", formatResponse(1, idA, "", `"input_tokens":0,`+fallbackUsage)),
			},
			[]string{"s1/auxiliary fable 7 0 0 0 0 9", mainCall},
		},
		"call that only a progress line shows": {
			map[string]string{sessionPath: formatProgress(2, formatResponse(1, idA, "", defaultUsage)) + formatProgress(4, formatResponse(3, "relay", "", defaultUsage))},
			[]string{subagentCall, subagentCall},
		},
		"progress lines that repeat the subagent's transcript": {
			map[string]string{
				sessionPath: formatProgress(2, formatResponse(2, idA, "", `"input_tokens":10,"output_tokens":3`)) + formatProgress(5, formatResponse(5, "relay", "", defaultUsage)),
				subagentPath: markAsSubagent(formatResponse(1, idA, "", defaultUsage)) +
					markAsSubagent(formatResponse(4, "relay", "", defaultUsage)) + markAsSubagent(formatResponse(5, "relay", "", defaultUsage)),
			},
			[]string{subagentCall, subagentCall},
		},
		"synthetic messages and tool results are not calls": {
			map[string]string{sessionPath: strings.Replace(formatResponse(1, idA, "", defaultUsage), "opus", "<synthetic>", 1) +
				formatLine("user", 3, `"toolUseResult":{"usage":{`+defaultUsage+`}}`)},
			nil,
		},
		"nested type field does not hide a response": {
			map[string]string{sessionPath: addFields(`"x":{"a":1,"type":"mode"}`, formatResponse(1, idA, "", defaultUsage))},
			[]string{mainCall},
		},
		"call appended to a truncated line": {
			map[string]string{sessionPath: formatResponse(1, idA, "", defaultUsage)[:70] + formatResponse(2, idB, "", defaultUsage)},
			[]string{mainCall},
		},
		"CR line terminators": {
			map[string]string{sessionPath: strings.ReplaceAll(formatResponse(1, idA, "", defaultUsage)+formatResponse(2, idB, "", defaultUsage), "\n", "\r")},
			[]string{mainCall, mainCall},
		},
	} {
		t.Run(name, func(t *testing.T) {
			rows := readFiles(t, test.files)
			sourcetest.AssertEqual(t, test.expected, formatCalls(rows))
			for _, event := range sourcetest.ListRecords[schema.UsageEvent](rows) {
				sourcetest.AssertEqual(t, "/work/shop", event.Project)
			}
		})
	}
}

func TestRefusalsKeepTokensAndCategory(t *testing.T) {
	refusal := strings.Replace(formatResponse(1, idA, "", `"input_tokens":80`), `"end_turn"`, `"refusal","stop_details":{"category":"cyber"}`, 1)
	fallback := removeStopReason(formatResponse(2, idB, `{"type":"fallback","trigger":{"category":"bio"}}`, `"input_tokens":7,"output_tokens":1`)) +
		formatResponse(3, idB, "", defaultUsage+","+fallbackUsage)
	var actual []string
	for _, e := range sourcetest.ListRecords[schema.UsageEvent](readFiles(t, map[string]string{sessionPath: refusal + fallback})) {
		actual = append(actual, fmt.Sprintf("%s %d %t %s", e.Model, e.InputTokens, e.IsRefusal, e.RefusalCategory))
	}
	sourcetest.AssertEqual(t, []string{"opus 80 true cyber", "fable 7 true bio", "opus 10 false "}, actual)
}

func TestCompactionTranscriptIsAuxiliaryAfterItsLastPrompt(t *testing.T) {
	history := []string{formatPrompt(1, "Fix the cart."), formatResponse(2, idA, "", defaultUsage)}
	var compaction string
	for _, line := range append(history, formatPrompt(3, "Summarize."), formatResponse(4, idB, "", `"input_tokens":900,"output_tokens":70`)) {
		compaction += addFields(`"isSidechain":true,"agentId":"acompact-1"`, line)
	}
	home := sourcetest.WriteHome(t, map[string]string{
		sessionPath: strings.Join(history, ""), projectDir + "s1/subagents/agent-acompact-1.jsonl": compaction,
	})
	sourcetest.AssertEqual(t, []string{"s1/auxiliary opus 900 0 0 0 0 70", "s1/main opus 10 0 0 0 0 50"},
		formatCalls(sourcetest.NewIncrementalReader(t, claude.Adapter{}, home)()))
}

func TestSubagentTypeComesFromMetadataFile(t *testing.T) {
	events := sourcetest.ListRecords[schema.UsageEvent](readFiles(t, map[string]string{
		subagentPath: markAsSubagent(formatResponse(1, idA, "", defaultUsage)),
		projectDir + "s1/subagents/agent-x.meta.json": "\uFEFF" + `{"agentType":"Explore"}`,
	}))
	sourcetest.AssertEqual(t, []string{"x", "Explore"}, []string{events[0].AgentID, events[0].AgentType})
}

func TestInvalidUTF8StaysWithinTextLimit(t *testing.T) {
	events := sourcetest.ListRecords[schema.UsageEvent](readFiles(t, map[string]string{
		sessionPath: addFields(`"gitBranch":"`+strings.Repeat("a\xff", 600)+`"`, formatResponse(1, idA, "", defaultUsage)),
	}))
	sourcetest.AssertEqual(t, strings.Repeat("a\uFFFD", schema.MaxTextBytes/4), events[0].GitBranch)
}
