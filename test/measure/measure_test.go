//go:build unix

package measure

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/measure/pack"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
)

func TestMeasureCapturesEveryClientAndSubagent(t *testing.T) {
	m := newMachine(t)
	for name := range fakeProtocols {
		m.installClient(name, behavior{})
	}
	rows, _ := m.runMeasure(0, "--subagents")

	// "Be brief." has size 11 as a string, 41 in an array of messages and 32 in Gemini's parts.
	// The subagents' system prompts are 91 and 191 characters longer.
	expected := map[string]string{
		"claude":       "ok 1.2.3 anthropic-messages system=11 tools=1 first=102 second=202",
		"codex":        "ok 1.2.3 openai-responses system=11 tools=2 default=102",
		"gemini":       "ok 1.2.3 gemini-generatecontent system=32 tools=1 first=123 second=223",
		"opencode":     "ok 1.2.3 openai-responses system=11 tools=1 first=102 second=202",
		"pi":           "ok 1.2.3 anthropic-messages system=11 tools=1",
		"qwen":         "ok 1.2.3 openai-chat system=41 tools=1 general-purpose=132 Explore=232",
		"copilot":      "ok 1.2.3 openai-chat system=41 tools=1 first=132 second=232",
		"cursor-agent": "unmeasurable",
	}
	actual := map[string]string{}
	for name, row := range rows {
		actual[name] = row.Status
		if r := row.Primary; r != nil {
			actual[name] += fmt.Sprintf(" %s %s system=%d tools=%d", row.Version, r.Kind, *r.SystemChars, *r.ToolsCount)
		}
		for _, subagent := range row.Subagents {
			actual[name] += fmt.Sprintf(" %s=%d", subagent.AgentType, *subagent.Primary.SystemChars)
		}
	}
	sourcetest.AssertEqual(t, expected, actual)
	sourcetest.AssertEqual(t, []pack.DeferredTool{{Name: "mcp__wiki__find", SchemaChars: new(int64(26))}}, rows["claude"].Primary.DeferredTools)
	sourcetest.AssertEqual(t, map[string]string{}, m.readFiles("tmp"))

	for _, table := range []string{"prefix_measurements", "prefix_parts", "prefix_subagents", "prefix_deferred_tools"} {
		if files, _ := filepath.Glob(m.resolvePath("lake/" + table + "/*/*/*.parquet")); len(files) != 1 {
			t.Errorf("table %s has %d files, expected 1", table, len(files))
		}
	}
}

func TestPackIsRedactedAndListedInItsManifest(t *testing.T) {
	m := newMachine(t)
	for _, name := range []string{"claude", "gemini"} {
		m.installClient(name, behavior{SystemPrompts: []string{"Write to dev@example.com with\nsk-0123456789abcdef"}})
	}
	m.runMeasure(0)

	files := m.readFiles("pack")
	var manifest strings.Builder
	for _, name := range slices.Sorted(maps.Keys(files)) {
		for _, secret := range []string{"dev@example.com", "sk-0123", "account-1234", "header-secret", "query-secret"} {
			if strings.Contains(files[name], secret) {
				t.Errorf("%s contains %q", name, secret)
			}
		}
		if name != pack.ManifestName {
			fmt.Fprintf(&manifest, "%x  %s\n", sha256.Sum256([]byte(files[name])), name)
		}
	}
	sourcetest.AssertEqual(t, manifest.String(), files[pack.ManifestName])
	assertContains(t, files["claude/captures/002-anthropic-messages.json"], "Write to redacted:email:")
}

func TestRerunReplacesCapturesAndKeepsOtherFiles(t *testing.T) {
	m := newMachine(t)
	m.installClient("pi", behavior{})
	m.installClient("qwen", behavior{})
	m.runMeasure(0, "--repeat", "2")
	writeFile(m.resolvePath("pack/notes/todo.txt"), "keep")
	m.runMeasure(0, "--harness", "PI")
	sourcetest.AssertEqual(t, []string{
		pack.MarkerName, pack.ManifestName, "notes/todo.txt", "pi/captures/001-anthropic-messages.json",
		"pi/captures/002-anthropic-messages.json", "pi/harness-output.log", pack.ReportName,
	}, slices.Sorted(maps.Keys(m.readFiles("pack"))))
}

func TestRepeatReportsTheLowerMedianAndStopsAtAFailure(t *testing.T) {
	m := newMachine(t)
	m.installClient("pi", behavior{SystemPrompts: []string{"4444", "1", "333", "22", ""}})
	rows, _ := m.runMeasure(3, "--repeat", "9", "--ratio", "2")
	row := rows["pi"]
	// Without its system prompt's text, the body has 176 characters after redaction.
	sourcetest.AssertEqual(t, []int64{177, 178, 179, 180}, row.Spread.AllChars)
	sourcetest.AssertEqual(t, []int64{4, 5, 4, 89}, []int64{row.Trial, row.Trials, row.TrialsOK, *row.Tokens.Tokens})
	sourcetest.AssertEqual(t, 5, len(m.listLaunches("pi")))
}

func TestFailedClientDoesNotAffectOtherRows(t *testing.T) {
	m := newMachine(t)
	m.installClient("codex", behavior{SystemPrompts: []string{""}})
	writeFile(m.resolvePath("bin/gemini"), "not an executable")
	panicOnError(os.Chmod(m.resolvePath("bin/gemini"), 0o700))
	m.installClient("pi", behavior{})
	rows, stderr := m.runMeasure(3)
	sourcetest.AssertEqual(t, []string{"not installed", "no capture", "spawn failed", "ok"},
		[]string{rows["claude"].Status, rows["codex"].Status, rows["gemini"].Status, rows["pi"].Status})
	assertContains(t, stderr, ": login required for redacted:email:")
	assertContains(t, stderr, "run login")
}

func TestInvalidFlagStartsNothing(t *testing.T) {
	m := newMachine(t)
	m.installClient("pi", behavior{})
	for _, flag := range []string{
		"--harness=pie", "--harness=", "--out=", "--timeout=0", "--timeout=soon", "--timeout=1e99", "--grace=-1", "--ratio=0",
		"--ratio=NaN", "--repeat=0", "--repeat=1.5", "--source=pi", "--home=missing", "extra",
	} {
		m.runMeasure(2, flag)
	}
	rows, _ := m.runMeasure(0, "--list")
	sourcetest.AssertEqual(t, []string{"ok", "not installed"}, []string{rows["pi"].Status, rows["qwen"].Status})
	sourcetest.AssertEqual(t, 0, len(m.listLaunches("pi")))
	if _, err := os.Stat(m.resolvePath("pack")); err == nil {
		t.Error("the output directory was created")
	}
}

func TestCountTokens(t *testing.T) {
	m := newMachine(t)
	m.installClient("claude", behavior{SystemPrompts: []string{"dev@example.com"}})
	m.installClient("qwen", behavior{})
	requests := make(chan string, 10)
	counter := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body map[string]any
		panicOnError(json.NewDecoder(r.Body).Decode(&body))
		key := r.Header.Get("X-Api-Key")
		requests <- fmt.Sprintf("%s %s %v %.15s", key, r.Header.Get("Anthropic-Version"), slices.Sorted(maps.Keys(body)), body["system"])
		if key == "redirected" {
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
			return
		}
		fmt.Fprint(w, `{"input_tokens":1234}`)
	}))
	defer counter.Close()
	m.env = append(m.env, "TEST_COUNT_TOKENS_URL="+counter.URL)
	measureBasis := func(expectedExitCode int, key string, args ...string) (string, pack.Row) {
		m.env = append(m.env, "ANTHROPIC_API_KEY="+key)
		rows, _ := m.runMeasure(expectedExitCode, append(args, "--isolate")...)
		return fmt.Sprintf("%s, %s, %d sent", rows["claude"].Tokens.Basis, rows["qwen"].Tokens.Basis, len(requests)), rows["claude"]
	}

	basis, _ := measureBasis(0, "valid")
	sourcetest.AssertEqual(t, "est, est, 0 sent", basis)
	basis, _ = measureBasis(0, "", "--count-tokens")
	sourcetest.AssertEqual(t, "est, est, 0 sent", basis)
	basis, row := measureBasis(0, "valid", "--count-tokens")
	sourcetest.AssertEqual(t, "exact, est, 1 sent", basis)
	sourcetest.AssertEqual(t, int64(1234), *row.Tokens.Tokens)
	sourcetest.AssertEqual(t, "valid 2023-06-01 [messages model system tools] redacted:email:", <-requests)
	basis, _ = measureBasis(3, "redirected", "--count-tokens")
	sourcetest.AssertEqual(t, "est (count_tokens failed), est, 1 sent", basis)
}
