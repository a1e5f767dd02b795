//go:build unix

package measure

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"
)

// behavior configures a fake client. It is stored beside the executable, because clients get an empty environment.
type behavior struct {
	// SystemPrompts holds the system prompt of each launch in turn; "" makes that launch fail.
	SystemPrompts []string
	// TitleCallOnly sends a request without tools instead of the agent's request.
	TitleCallOnly bool
	// StartsDaemon leaves an orphaned process in its own session, which ignores SIGTERM.
	StartsDaemon bool
	// NeverExits ignores SIGTERM and blocks after the requests.
	NeverExits bool
}

// launchRecord is what a fake client logs about each launch other than --version.
type launchRecord struct {
	PIDs []int
	Env  map[string]string
}

// fakeProtocol describes how a fake client finds the sink and what it sends.
type fakeProtocol struct {
	// urlSource is a variable, or a file below $HOME if it contains a dot.
	urlSource, path string
	// bodyFormat takes the system prompt, the user message and the tools.
	bodyFormat, tools string
}

const (
	messagesFormat  = `{"model":"claude-test","stream":true,"system":%q,"messages":[{"role":"user","content":%q}],"tools":[%s],"metadata":{"user_id":"account-1234"}}`
	chatFormat      = `{"model":"m","stream":true,"messages":[{"role":"system","content":%q},{"role":"user","content":%q}],"tools":[%s]}`
	responsesFormat = `{"model":"m","stream":true,"instructions":%q,"input":[{"role":"user","content":%q}],"tools":[%s]}`
	codexFormat     = `{"model":"m","instructions":%q,"input":[{"type":"agent_message","content":[{"encrypted_content":%q}]},{"type":"additional_tools","role":"developer","tools":[%s]}]}`
	geminiFormat    = `{"systemInstruction":{"parts":[{"text":%q}]},"contents":[{"parts":[{"text":%q}]}],"tools":[{"functionDeclarations":[%s]}]}`

	agentListing = `"description":"Available agent types:\n- first: One.\n- second: Two."`
)

var fakeProtocols = map[string]fakeProtocol{
	"claude":   {"ANTHROPIC_BASE_URL", "/v1/messages", messagesFormat, `{"name":"Agent",` + agentListing + `}`},
	"codex":    {"config.toml", "/v1/responses", codexFormat, `{"name":"collaboration","tools":[{"name":"spawn_agent"},{"name":"wait_agent"}]}`},
	"gemini":   {"GOOGLE_GEMINI_BASE_URL", "/v1beta/models/m:streamGenerateContent?key=query-secret", geminiFormat, `{"name":"invoke_agent",` + agentListing + `}`},
	"opencode": {"OPENCODE_CONFIG_CONTENT", "/v1/responses", responsesFormat, `{"name":"task",` + agentListing + `}`},
	"pi":       {"models.json", "/v1/messages", messagesFormat, `{"name":"read"}`},
	"qwen":     {"OPENAI_BASE_URL", "/v1/chat/completions", chatFormat, `{"function":{"name":"tool_search"}}`},
	"copilot":  {"COPILOT_PROVIDER_BASE_URL", "/v1/chat/completions", chatFormat, `{"function":{"name":"task",` + agentListing + `}}`},
}

func runFakeClient() {
	switch os.Args[1] {
	case "--version":
		fmt.Println("fake 1.2.3")
		return
	case "start-daemon": // exits at once, so that the daemon is an orphan
		daemon := exec.Command(os.Args[0], "daemon")
		daemon.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		signal.Ignore(syscall.SIGTERM) // inherited
		panicOnError(daemon.Start())
		fmt.Print(daemon.Process.Pid)
		return
	case "daemon":
		signal.Ignore(syscall.SIGTERM)
		time.Sleep(time.Minute)
		return
	}

	name, protocol := filepath.Base(os.Args[0]), fakeProtocols[filepath.Base(os.Args[0])]
	var b behavior
	readJSON(os.Args[0]+".behavior", &b)
	if b.NeverExits {
		signal.Ignore(syscall.SIGTERM)
	}
	record, launchIndex := recordLaunch(b)
	system := b.SystemPrompts[launchIndex%len(b.SystemPrompts)]
	if system == "" {
		fmt.Println("\n\x1b[31mlogin required\x1b[0m for dev@example.com\nrun login")
		os.Exit(7)
	}
	if name == "claude" {
		imitateClaude(record.Env)
		if record.Env["ENABLE_TOOL_SEARCH"] == "false" {
			protocol.tools += `,{"name":"mcp__wiki__find"}`
		}
	}
	urlText := []byte(record.Env[protocol.urlSource])
	if strings.Contains(protocol.urlSource, ".") {
		urlText, _ = os.ReadFile(filepath.Join(record.Env["HOME"], protocol.urlSource))
	}
	url := string(regexp.MustCompile(`http://127\.0\.0\.1:\d+`).Find(urlText)) + protocol.path

	postRequest(url, fmt.Sprintf(protocol.bodyFormat, "Write a title.", "hello", ""))
	if !b.TitleCallOnly {
		userMessage := "hello"
		if name == "claude" {
			userMessage = "The following deferred tools exist:\nmcp__wiki__find"
		}
		reply := postRequest(url, fmt.Sprintf(protocol.bodyFormat, system, userMessage, protocol.tools))
		tasks := regexp.MustCompile(`measured-subagent-\d+`).FindAllString(reply, -1)
		for index, task := range slices.Compact(tasks) { // a subagent has more tools than its parent
			postRequest(url, fmt.Sprintf(protocol.bodyFormat, strings.Repeat("s", 100*(index+1)), task, protocol.tools+`,{"name":"extra"}`))
		}
	}
	if b.NeverExits {
		time.Sleep(time.Minute)
	}
}

func recordLaunch(b behavior) (record launchRecord, launchIndex int) {
	record = launchRecord{PIDs: []int{os.Getpid()}, Env: map[string]string{}}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		record.Env[name] = value
	}
	if b.StartsDaemon {
		output, err := exec.Command(os.Args[0], "start-daemon").Output()
		panicOnError(err)
		record.PIDs = append(record.PIDs, 0)
		panicOnError(json.Unmarshal(output, &record.PIDs[1]))
	}
	var records []launchRecord
	readJSON(os.Args[0]+".launches", &records)
	writeJSON(os.Args[0]+".launches", append(records, record))
	return record, len(records)
}

// imitateClaude reproduces the behaviors that make Claude Code unsafe to launch: settings
// take precedence over env, old transcripts are deleted, and the session is logged.
func imitateClaude(env map[string]string) {
	getFlag := func(name string) string { return os.Args[slices.Index(os.Args, name)+1] }
	configDirectory := env["CLAUDE_CONFIG_DIR"]
	if configDirectory == "" {
		configDirectory = filepath.Join(env["HOME"], ".claude")
	}
	var settings struct {
		Env               map[string]string
		CleanupPeriodDays int
	}
	readJSON(filepath.Join(configDirectory, "settings.json"), &settings)
	readJSON(getFlag("--settings"), &settings)
	maps.Copy(env, settings.Env)
	if settings.CleanupPeriodDays < 3650 {
		panicOnError(os.RemoveAll(filepath.Join(configDirectory, "projects")))
	}
	workingDirectory, _ := os.Getwd()
	session := filepath.Join(configDirectory, "projects", regexp.MustCompile(`\W|_`).ReplaceAllString(workingDirectory, "-"), getFlag("--session-id"))
	writeFile(filepath.Join(session, "subagents", "agent-a.meta.json"), "{}")
	if !slices.Contains(os.Args, "--no-session-persistence") {
		writeFile(filepath.Join(configDirectory, "projects", "logged", "session.jsonl"), "{}")
	}
}

func postRequest(url, body string) string {
	request, err := http.NewRequest(http.MethodPost, url, strings.NewReader(body))
	panicOnError(err)
	request.Header.Set("X-Custom-Auth", "header-secret")
	response, err := http.DefaultClient.Do(request)
	panicOnError(err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	panicOnError(err)
	return string(reply)
}

// readJSON leaves value unchanged if path does not exist.
func readJSON(path string, value any) {
	if data, err := os.ReadFile(path); err == nil {
		panicOnError(json.Unmarshal(data, value))
	}
}

func writeJSON(path string, value any) {
	data, err := json.Marshal(value)
	panicOnError(err)
	writeFile(path+".tmp", string(data))
	panicOnError(os.Rename(path+".tmp", path))
}

func writeFile(path, content string) {
	panicOnError(os.MkdirAll(filepath.Dir(path), 0o700))
	panicOnError(os.WriteFile(path, []byte(content), 0o600))
}

func panicOnError(err error) {
	if err != nil {
		panic(err)
	}
}
