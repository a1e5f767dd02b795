package test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
)

type skippedLine struct {
	Line   int
	Reason string
}

func (l testLake) querySkippedLines() []skippedLine {
	return queryRows[skippedLine](l, "select line, reason from skipped_records order by line")
}

func buildNestedArray(depth int) string {
	return strings.Repeat("[", depth) + strings.Repeat("]", depth)
}

func TestIngestSkipsCallWithCostAboveLimit(t *testing.T) {
	var log string
	for i, cost := range []string{"10000", "10000.01", "1"} {
		log += fmt.Sprintf(`{"type":"message","timestamp":"2026-12-28T10:00:0%dZ","message":{"role":"assistant","usage":{"output":5,"cost":{"total":%s}}}}`+"\n", i, cost)
	}
	l := newLake(t)
	l.ingest(sourcetest.WriteHome(t, map[string]string{".pi/agent/sessions/p/s.jsonl": log}))
	type call struct{ USD float64 }
	sourcetest.AssertEqual(t, []call{{1}, {10000}}, queryRows[call](l, "select reported_cost_usd as usd from usage_events order by 1"))
	sourcetest.AssertEqual(t, []skippedLine{{2, "reported_cost_usd is above the limit of 10000"}}, l.querySkippedLines())
}

func TestDeepNestingLosesNoCall(t *testing.T) {
	const call = `{"type":"assistant","timestamp":"2026-12-28T10:00:00Z",%s"message":{"id":"%s","content":[%s],"usage":{"output_tokens":50}}}` + "\n"
	deep := buildNestedArray(1e6)
	l := newLake(t)
	l.ingest(sourcetest.WriteHome(t, map[string]string{".claude/projects/p/s.jsonl": deep + "\n" + deep[:1e6] + "\n" +
		fmt.Sprintf(call, `"unknown":`+deep+",", "skipped field", "") +
		fmt.Sprintf(call, "", "field that is read", `{"type":"tool_use","name":"Bash","input":{"command":"`+strings.Repeat("$(", 1e5)+`","x":`+deep+`}}`) +
		fmt.Sprintf(call, `"gitBranch":`+deep+",", "in place of a name", ""),
	}))
	if actual := l.queryBuckets("usage_events"); actual.Calls != 3 {
		t.Errorf("the totals are %+v, expected 3 calls", actual)
	}
	sourcetest.AssertEqual(t, []skippedLine{{2, "not valid JSON"}, {5, "a field has an unexpected type"}}, l.querySkippedLines())
}

func TestCaptureNestingDepthLimit(t *testing.T) {
	capture := func(depth int) string {
		return `{"ts":"2026-12-28T10:00:00Z","kind":"anthropic-messages","body":{"system":` + buildNestedArray(depth-2) + `}}`
	}
	pack := sourcetest.WriteHome(t, map[string]string{"at/001-call.json": capture(10_000), "past/001-call.json": capture(10_001)})
	l := newLake(t)
	l.ingest(t.TempDir(), "--path", "subagent-tax="+pack)
	type measurement struct{ Harness string }
	sourcetest.AssertEqual(t, []measurement{{"at"}}, queryRows[measurement](l, "select harness from lake_prefix_measurements"))
	sourcetest.AssertEqual(t, []skippedLine{{0, "not valid JSON"}}, l.querySkippedLines())
}

func TestLongNamesAndCommandsAreTruncated(t *testing.T) {
	const call = `{"type":"tool_use","id":"toolu_%d","name":"Bash","input":{"command":"cd %s && git status"}}`
	l := newLake(t)
	l.ingest(sourcetest.WriteHome(t, map[string]string{".claude/projects/p/s.jsonl": fmt.Sprintf(
		`{"type":"assistant","timestamp":"2026-12-28T10:00:00Z","gitBranch":"%s","message":{"content":[`+call+","+call+"]}}\n",
		strings.Repeat("b", 2000), 1, strings.Repeat("x", 8000), 2, strings.Repeat("x", 8<<10)),
	}))
	type truncatedCall struct {
		Program string
		Branch  int
	}
	sourcetest.AssertEqual(t, []truncatedCall{{"cd", 1024}, {"git", 1024}}, queryRows[truncatedCall](l, "select program, strlen(git_branch) as branch from tool_calls order by 1"))
}
