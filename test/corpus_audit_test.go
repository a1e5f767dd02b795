package test

import (
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/report/audit"
)

func TestCorpusAudit(t *testing.T) {
	forEachCorpusCase(t, "claude/*", func(c corpusCase) {
		c.Parallel()
		l, expected := newLake(c), readTruth[usageTruth](c).ShellCalls
		if expected == nil {
			c.Skip("the case does not count its commands")
		}
		l.ingest(c.copyDirectory("home"))
		var actual int64
		for _, tool := range queryRows[audit.ToolUse](l, "from audit_tools where tool_class = 'shell'") {
			actual += tool.CallCount + tool.SubagentCallCount
		}
		if actual != *expected {
			c.Errorf("%d shell calls, expected %d", actual, *expected)
		}
	})
}
