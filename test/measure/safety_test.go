//go:build unix

package measure

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
)

func TestUserSettingsCannotRedirectTheRequestOrLoseTranscripts(t *testing.T) {
	m := newMachine(t)
	decoy := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("the decoy received %s %s", r.Method, r.URL)
	}))
	defer decoy.Close()
	for name := range fakeProtocols {
		m.installClient(name, behavior{})
	}
	for _, name := range []string{"ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "https_proxy", "HTTP_PROXY"} {
		m.env = append(m.env, name+"="+decoy.URL)
	}
	m.env = append(m.env, "ANTHROPIC_AUTH_TOKEN=user-secret", "ANTHROPIC_API_KEY=user-secret", "CLAUDE_CODE_USE_BEDROCK=1", "HOOK_SETTING=1")
	writeFile(m.resolvePath("home/.claude/projects/old/session.jsonl"), "{}")
	writeFile(m.resolvePath("home/.claude/settings.json"),
		fmt.Sprintf(`{"cleanupPeriodDays":1,"env":{"ANTHROPIC_BASE_URL":%q,"ANTHROPIC_MODEL":"chosen-model"}}`, decoy.URL))
	homeBefore := m.readFiles("home")

	_, stderr := m.runMeasure(0, "--quiet", "--subagents")

	assertContains(t, stderr, "MCP")
	sourcetest.AssertEqual(t, homeBefore, m.readFiles("home"))
	for name := range fakeProtocols {
		env := m.listLaunches(name)[0].Env
		if text := fmt.Sprint(env); strings.Contains(text, "user-secret") || env["https_proxy"] == decoy.URL || env["HTTP_PROXY"] == decoy.URL {
			t.Errorf("%s inherited a credential or a proxy: %s", name, text)
		}
		usesRealConfig := name == "claude"
		sourcetest.AssertEqual(t, []bool{usesRealConfig, usesRealConfig, usesRealConfig, usesRealConfig, true}, []bool{
			env["HOME"] == m.resolvePath("home"), env["HOOK_SETTING"] == "1", env["ANTHROPIC_MODEL"] == "chosen-model",
			env["HTTPS_PROXY"] == "", env["CLAUDE_CODE_USE_BEDROCK"] == "",
		})
	}
}

func TestIsolateAndHomeKeepClaudeOutOfTheUsersDirectory(t *testing.T) {
	m := newMachine(t)
	m.installClient("claude", behavior{})
	m.env = append(m.env, "CLAUDE_CONFIG_DIR="+m.resolvePath("home/config"))
	rows, stderr := m.runMeasure(0, "--isolate", "--quiet")
	sourcetest.AssertEqual(t, []string{"isolated config (floor)", ""}, []string{rows["claude"].Variant, stderr})

	writeFile(m.resolvePath("other/.claude/settings.json"), "{}")
	m.runMeasure(0, "--home", m.resolvePath("other"))
	sourcetest.AssertEqual(t, m.resolvePath("other"), m.listLaunches("claude")[1].Env["HOME"])
	entries, err := os.ReadDir(m.resolvePath("home"))
	panicOnError(err)
	sourcetest.AssertEqual(t, 0, len(entries))
}

func TestAdministratorFiles(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the paths are those of Linux")
	}
	const claudeFile = "claude-code/managed-settings.json"
	for name, c := range map[string]struct{ harness, path, content, expectedReason string }{
		"base URL":   {"claude", claudeFile, "\ufeff" + `{"env":{"ANTHROPIC_BASE_URL":"x"}}`, "env.ANTHROPIC_BASE_URL"},
		"provider":   {"claude", claudeFile, `{"env":{"CLAUDE_CODE_USE_VERTEX":"1"}}`, "CLAUDE_CODE_USE_VERTEX"},
		"proxy":      {"claude", "claude-code/managed-settings.d/10.json", `{"env":{"https_proxy":"x"}}`, "https_proxy"},
		"key helper": {"claude", claudeFile, `{"apiKeyHelper":"x"}`, "apiKeyHelper"},
		"retention":  {"claude", claudeFile, `{"cleanupPeriodDays":7}`, "cleanupPeriodDays"},
		"malformed":  {"claude", claudeFile, `{"env":`, claudeFile},
		"unreadable": {"claude", claudeFile + "/is-a-directory", "", claudeFile},
		"codex":      {"codex", "codex/managed_config.toml", `model_provider = "x"`, "model_provider"},
		"gemini":     {"gemini", "gemini-cli/settings.json", `{"security":{"auth":{"enforcedType":"x"}}}`, "security.auth"},
		"opencode":   {"opencode", "opencode/opencode.jsonc", `{"provider":{}}`, "provider"},
		"qwen":       {"qwen", "qwen-code/settings.json", `{"modelProviders":{}}`, "modelProviders"},
		"unrelated": {"claude", claudeFile, `{"includeCoAuthoredBy":false,"env":{"MAX_THINKING_TOKENS":"1"},` +
			`"allowedMcpServers":[{"serverUrl":"x"}],"hooks":{"Stop":[{"url":"x"}]}}`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			m.installClient(c.harness, behavior{})
			m.installClient("pi", behavior{})
			writeFile(m.resolvePath("etc/"+c.path), c.content)
			expectedExitCode, expectedStatus, expectedLaunchCount := 3, "refused", 0
			if c.expectedReason == "" {
				expectedExitCode, expectedStatus, expectedLaunchCount = 0, "ok", 1
			}
			rows, stderr := m.runMeasure(expectedExitCode, "--isolate")
			sourcetest.AssertEqual(t, []string{expectedStatus, "ok"}, []string{rows[c.harness].Status, rows["pi"].Status})
			sourcetest.AssertEqual(t, expectedLaunchCount, len(m.listLaunches(c.harness)))
			assertContains(t, stderr, c.expectedReason)
		})
	}
}

func TestForeignOutputPathIsRejected(t *testing.T) {
	m := newMachine(t)
	m.installClient("pi", behavior{})
	writeFile(m.resolvePath("pack/report.json"), "mine")
	m.runMeasure(2)
	m.runMeasure(2, "--out", "pack/report.json")
	sourcetest.AssertEqual(t, map[string]string{"report.json": "mine"}, m.readFiles("pack"))
	sourcetest.AssertEqual(t, 0, len(m.listLaunches("pi")))
}

// newUnresponsiveMachine installs a client whose processes ignore SIGTERM, and asserts at the end of the test that none remains.
func newUnresponsiveMachine(t *testing.T, b behavior) *machine {
	if testing.Short() {
		t.Skip("waits for SIGKILL")
	}
	m := newMachine(t)
	b.StartsDaemon = runtime.GOOS == "linux" // other systems have no subreaper
	m.installClient("pi", b)
	t.Cleanup(func() {
		for _, pid := range m.listLaunches("pi")[0].PIDs {
			if syscall.Kill(pid, 0) == nil {
				t.Errorf("process %d is still running", pid)
			}
		}
		sourcetest.AssertEqual(t, map[string]string{}, m.readFiles("tmp"))
	})
	return m
}

func TestNoProcessOutlivesAClientThatExits(t *testing.T) {
	newUnresponsiveMachine(t, behavior{}).runMeasure(0)
}

func TestNoProcessOutlivesTheGracePeriod(t *testing.T) {
	rows, _ := newUnresponsiveMachine(t, behavior{NeverExits: true}).runMeasure(0, "--grace", "0.05")
	sourcetest.AssertEqual(t, "ok", rows["pi"].Status)
}

func TestNoProcessOutlivesTheTimeout(t *testing.T) {
	rows, _ := newUnresponsiveMachine(t, behavior{NeverExits: true, TitleCallOnly: true}).runMeasure(1, "--timeout", "4")
	sourcetest.AssertEqual(t, "no capture", rows["pi"].Status)
}

func TestNoProcessOutlivesRepeatedSignals(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			m := newUnresponsiveMachine(t, behavior{NeverExits: true, TitleCallOnly: true})
			cmd := m.newCommand()
			panicOnError(cmd.Start())
			for deadline := time.Now().Add(time.Minute); len(m.listLaunches("pi")) == 0 && time.Now().Before(deadline); {
				time.Sleep(10 * time.Millisecond)
			}
			for range 2 {
				panicOnError(cmd.Process.Signal(signal))
				time.Sleep(100 * time.Millisecond)
			}
			_ = cmd.Wait()
			sourcetest.AssertEqual(t, 1, cmd.ProcessState.ExitCode())
			sourcetest.AssertEqual(t, 1, len(m.readFiles("pack"))) // the marker
		})
	}
}
