//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestComputeMedian(t *testing.T) {
	for expected, durations := range map[time.Duration][]time.Duration{5: {90, 1, 5}, 4: {6, 90, 1, 2}, 7: {7}} {
		if actual := (&job{durations: durations}).computeMedian(); actual != expected {
			t.Errorf("the median of %v is %v, expected %v", durations, actual, expected)
		}
	}
}

func TestRunInterleavedContinuesAfterFailure(t *testing.T) {
	t.Setenv("CLAUDE_CONFIG_DIR", "leaked")
	b := &bench{workDir: t.TempDir(), runCount: 2}
	if err := os.MkdirAll(b.joinScratch("home"), 0o755); err != nil {
		t.Fatal(err)
	}
	newShellJob := func(script string) *job { return b.newJob("/bin/sh", "-c", script) }
	first, failing, last := newShellJob(`echo a$CLAUDE_CONFIG_DIR >>"$HOME/order"`), newShellJob(`echo x >>order; exit 1`), newShellJob(`echo b >>order`)
	b.runInterleaved("test", first, failing, last)

	order, err := os.ReadFile(filepath.Join(b.joinScratch("home"), "order"))
	if actual := strings.Join(strings.Fields(string(order)), ""); err != nil || actual != "axbabab" {
		t.Errorf("the order of jobs is %q (%v), expected axbabab", actual, err)
	}
	if ratio := formatSpeedRatio(last, failing); ratio != failedCell || b.failureCount != 1 {
		t.Errorf("the ratio is %q with %d failures, expected %q with 1", ratio, b.failureCount, failedCell)
	}
	if len(last.durations) != 2 || last.peakBytes == 0 {
		t.Errorf("the last job has %d durations and a peak of %d bytes, expected 2 and a positive peak", len(last.durations), last.peakBytes)
	}
}

func TestMirrorHomeContainsOnlyLogs(t *testing.T) {
	b, homeDir := &bench{workDir: t.TempDir()}, t.TempDir()
	if _, err := b.mirrorHome(homeDir, "empty"); err == nil {
		t.Error("a home without logs was accepted")
	}
	if err := os.MkdirAll(filepath.Join(homeDir, ".codex/sessions/2026"), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{".codex/sessions/2026/a.jsonl": "{}\n", ".codex/auth.json": "secret"} {
		if err := os.WriteFile(filepath.Join(homeDir, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	in, err := b.mirrorHome(homeDir, "codex")
	if actual, expected := measureTree(in.homeDir), (treeSize{fileCount: 1, sizeBytes: 3}); err != nil || actual != expected || in.ccusageSource != "codex" {
		t.Errorf("the mirror has %+v of source %q (%v), expected %+v of codex", actual, in.ccusageSource, err, expected)
	}
}
