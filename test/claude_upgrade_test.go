package test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tokenlake/tokenlake/internal/cli/ingestcmd"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
)

// Version 2 of the Claude Code parser wrote testdata/claude-upgrade/lake, from the
// logs next to it and from the session "expired", whose log no longer exists.
func TestClaudeUpgradeCorrectsRowsOfSurvivingLogs(t *testing.T) {
	const fixtureDir = "testdata/claude-upgrade"
	home, upgraded, backup, fresh := t.TempDir(), newLake(t), newLake(t), newLake(t)
	requireNoError(t, os.CopyFS(filepath.Join(home, ".claude", "projects", "-work-shop"), os.DirFS(fixtureDir+"/logs")))
	requireNoError(t, os.CopyFS(upgraded.dir, os.DirFS(fixtureDir+"/lake")))
	requireNoError(t, os.CopyFS(backup.dir, os.DirFS(fixtureDir+"/lake")))
	fresh.ingest(home)
	upgraded.ingest(home)
	upgraded.requireSuccess(ingestcmd.Program, "import", backup.dir) // must not restore the retracted rows

	type call struct{ Counts, Row string }
	const selectCalls = `
		select concat_ws(' ', session_id, scope, input_tokens, output_tokens) as counts, cast(e as string) as row
		from usage_events as e order by input_tokens, output_tokens`
	upgradedCalls, freshCalls := queryRows[call](upgraded, selectCalls), queryRows[call](fresh, selectCalls)
	var counts []string
	for _, call := range upgradedCalls {
		counts = append(counts, call.Counts)
	}
	sourcetest.AssertEqual(t, []string{
		"estimate main 1000 50",
		"relay main 2000 50", "relay main 2000 70", "relay auxiliary 2100 60",
		"strings main 3000 50",
		"fallback main 4000 50", "fallback auxiliary 4100 60",
		"compaction auxiliary 5000 50",
		"expired main 6000 50", "expired main 6050 0",
	}, counts)
	sourcetest.AssertEqual(t, freshCalls, upgradedCalls[:max(0, len(upgradedCalls)-2)])
}
