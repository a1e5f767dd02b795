package test

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tokenlake/tokenlake/internal/cli"
	"github.com/tokenlake/tokenlake/internal/cli/reportcmd"
)

func listFileNames(t *testing.T, dir string) (names []string) {
	entries, err := os.ReadDir(dir)
	requireNoError(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestChartsAreWrittenOnlyForMarkdownFiles(t *testing.T) {
	l := ingestTranscripts(t, newTranscript("s1").addTurn())
	for _, c := range []struct{ args, expected []string }{
		{[]string{"w.md"}, []string{"w-context.svg", "w-days.svg", "w.md"}}, // the trend chart needs two weeks, and the savers chart needs rtk or caveman data
		{[]string{"w.md", "--week", "2026-W01"}, []string{"w.md"}},
		{[]string{"w.md", "--format", "json"}, []string{"w.md"}},
		{[]string{"w.md", "--format", "csv"}, []string{"w.md"}},
		{[]string{"w.txt"}, []string{"w.txt"}},
	} {
		dir := t.TempDir()
		page := filepath.Join(dir, c.args[0])
		l.requireSuccess(reportcmd.Program, append([]string{"week", "--out", page}, c.args[1:]...)...)
		if diff := cmp.Diff(c.expected, listFileNames(t, dir)); diff != "" {
			t.Errorf("--out %q (-expected +actual):\n%s", c.args, diff)
		}
		text, err := os.ReadFile(page)
		requireNoError(t, err)
		if links := strings.Count(string(text), "!["); links != len(c.expected)-1 {
			t.Errorf("--out %q links to %d charts", c.args, links)
		}
	}
	if stdout := l.requireSuccess(reportcmd.Program, "week"); strings.Contains(stdout, ".svg") {
		t.Errorf("stdout links to a chart:\n%s", stdout)
	}
}

func TestChartWriteErrorPreservesExistingPage(t *testing.T) {
	l, dir := ingestTranscripts(t, newTranscript("s1").addTurn()), t.TempDir()
	page := filepath.Join(dir, "w.md")
	requireNoError(t, os.WriteFile(page, []byte("old"), 0o600))
	requireNoError(t, os.Mkdir(filepath.Join(dir, "w-days.svg"), 0o700))
	code, _, stderr := l.run(reportcmd.Program, "week", "--out", page)
	text, err := os.ReadFile(page)
	requireNoError(t, err)
	if code != cli.ExitFailure || !strings.Contains(stderr, "w-days.svg") || string(text) != "old" {
		t.Errorf("exit code %d, message %q, page %q", code, stderr, text)
	}
}

func TestDailyChartListsMostExpensiveModelsAsEscapedText(t *testing.T) {
	const markupModelName = `<script>a&b<!--`
	dir, s, prices := t.TempDir(), newTranscript("s1"), "model,input,output\n"
	for i, model := range []string{"m1", "m2", "m3", "m4", "m5", "m6", markupModelName} {
		s.model, prices = model, prices+model+",1,0\n"
		s.addResponse((i+1)*1_000_000, 0, 0)
	}
	requireNoError(t, os.WriteFile(filepath.Join(dir, "prices.csv"), []byte(prices), 0o600))
	ingestTranscripts(t, s).requireSuccess(reportcmd.Program, "week", "--prices", filepath.Join(dir, "prices.csv"), "--out", filepath.Join(dir, "w.md"))
	data, err := os.ReadFile(filepath.Join(dir, "w-days.svg"))
	requireNoError(t, err)
	var chart struct {
		Texts []string `xml:"text"`
	}
	requireNoError(t, xml.Unmarshal(data, &chart))
	expected := "Cost per day, by model;" + markupModelName + ";m6;m5;m4;m3;2 other models;$0;$10;$20;$30;Mon;21 Dec;$28.00;Tue;22 Dec"
	if actual := strings.Join(chart.Texts, ";"); !strings.HasPrefix(actual, expected) {
		t.Errorf("the chart's text is\n%s\nexpected\n%s", actual, expected)
	}
}

func TestChartReplacesTextBars(t *testing.T) {
	l, dir := ingestTranscripts(t, newTranscript("s1").addTurn()), t.TempDir()
	for name, expectsBars := range map[string]bool{"w.md": false, "w.txt": true} {
		l.requireSuccess(reportcmd.Program, "week", "--out", filepath.Join(dir, name))
		text, err := os.ReadFile(filepath.Join(dir, name))
		requireNoError(t, err)
		if page := string(text); strings.Contains(page, "█") != expectsBars || !strings.Contains(page, "| Mon 21 Dec |") {
			t.Errorf("%s must contain the daily table; bars expected: %t\n%s", name, expectsBars, page)
		}
	}
}

func TestStaleFileOfOmittedChartIsRemoved(t *testing.T) {
	l, dir := ingestTranscripts(t, newTranscript("s1").addTurn()), t.TempDir()
	page := filepath.Join(dir, "w.md")
	l.requireSuccess(reportcmd.Program, "week", "--out", page)
	chart, err := os.ReadFile(filepath.Join(dir, "w-days.svg"))
	requireNoError(t, err)
	for name, data := range map[string][]byte{"w-savers.svg": chart, "w-copy.svg": chart, "w-trend.svg": []byte("<svg>the user's own</svg>")} {
		requireNoError(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	for _, c := range []struct{ week, expected string }{
		{"2026-W52", "w-context.svg w-copy.svg w-days.svg w-trend.svg w.md"},
		{"2026-W01", "w-copy.svg w-trend.svg w.md"},
	} {
		l.requireSuccess(reportcmd.Program, "week", "--week", c.week, "--out", page)
		if actual := strings.Join(listFileNames(t, dir), " "); actual != c.expected {
			t.Errorf("after --week %s the directory contains %s, expected %s", c.week, actual, c.expected)
		}
	}
}
