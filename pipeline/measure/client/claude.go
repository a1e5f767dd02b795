package client

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
)

var claude = &Recipe{
	Name: "claude", isolatedVariant: "isolated config (floor)", supportsRealConfig: true, configure: configureClaude,
	Spawner: &Spawner{toolNames: []string{"Agent", "Task"}, newArguments: newAgentArguments},
	policyFiles: policyFiles{
		"linux":   {"/etc/claude-code/managed-settings.json", "/etc/claude-code/managed-settings.d/*.json"},
		"windows": {`C:\Program Files\ClaudeCode\managed-settings.json`, `C:\Program Files\ClaudeCode\managed-settings.d\*.json`},
		"darwin": {
			"/Library/Application Support/ClaudeCode/managed-settings.json", "/Library/Application Support/ClaudeCode/managed-settings.d/*.json",
			"/Library/Managed Preferences/com.anthropic.claudecode.plist",
		},
	},
}

// claudeClearedVariables select another provider, transport or credential.
var claudeClearedVariables = []string{
	"ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS", "ANTHROPIC_UNIX_SOCKET", "CLAUDE_CODE_OAUTH_TOKEN",
	"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY", "CLAUDE_CODE_USE_MANTLE",
	"CLAUDE_CODE_USE_ANTHROPIC_AWS", "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD", "CLAUDE_CODE_USE_GATEWAY",
}

func configureClaude(t Trial) launch {
	configDirectory, userEnv := t.temporaryHome(), environment{}
	if t.UseRealConfig {
		configDirectory, userEnv = readClaudeEnvironment(t.newBaseEnvironment())
	}

	overrides := newProxyEnvironment("")
	maps.Copy(overrides, environment{
		"ANTHROPIC_BASE_URL": t.SinkURL, "ANTHROPIC_API_KEY": placeholderKey, "DISABLE_AUTOUPDATER": "1",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "CLAUDE_CODE_ENABLE_TELEMETRY": "0",
		"CLAUDE_CODE_MCP_STARTUP_WAIT_MS": "30000", // otherwise the request lacks the tools of slow servers
	})
	for _, name := range claudeClearedVariables {
		overrides[name] = ""
	}
	// Some versions turn tool search off behind a custom base URL, which the sink is.
	if t.LoadAllTools {
		overrides["ENABLE_TOOL_SEARCH"] = "false"
	} else if userEnv["ENABLE_TOOL_SEARCH"] == "" && userEnv["ANTHROPIC_BASE_URL"] == "" {
		overrides["ENABLE_TOOL_SEARCH"] = "true"
	}

	// An "env" block in the user's settings takes precedence over the process environment, and --settings over both.
	// Without cleanupPeriodDays, the launch deletes transcripts that the user has not ingested yet.
	const settingsName = "measure-settings.json"
	settings := formatJSON(`{"apiKeyHelper":"","cleanupPeriodDays":36500,"env":%s}`, overrides)

	// This variable is a second guard: it makes the client ignore provider and model variables in every settings file.
	env := environment{"CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST": "1"}
	env["CLAUDE_CODE_TMPDIR"] = t.scratchDirectory()
	if model := userEnv["ANTHROPIC_MODEL"]; model != "" {
		env["ANTHROPIC_MODEL"] = model
	}
	if !t.UseRealConfig {
		env["CLAUDE_CONFIG_DIR"] = configDirectory
	}
	maps.Copy(env, overrides)
	return launch{
		args: []string{"-p", Prompt, "--no-session-persistence", "--session-id", t.SessionID, "--settings", filepath.Join(t.temporaryHome(), settingsName)},
		env:  env, files: map[string]string{settingsName: settings},
		cleanup: func() error { return removeClaudeSession(configDirectory, t) },
	}
}

// readClaudeEnvironment returns the user's configuration directory, and env with the "env" blocks of the user's settings applied.
func readClaudeEnvironment(env environment) (configDirectory string, merged environment) {
	home := cmp.Or(env["HOME"], env["USERPROFILE"])
	configDirectory = cmp.Or(env["CLAUDE_CONFIG_DIR"], filepath.Join(home, ".claude"))
	for _, path := range []string{filepath.Join(cmp.Or(env["CLAUDE_CONFIG_DIR"], home), ".claude.json"), filepath.Join(configDirectory, "settings.json")} {
		// These values only make the measurement more accurate, so an unreadable file is not an error.
		data, _ := os.ReadFile(path)
		var settings struct {
			Env map[string]json.RawMessage `json:"env"`
		}
		_ = json.Unmarshal(bytes.TrimPrefix(data, byteOrderMark), &settings)
		for name, value := range settings.Env {
			text := string(value)
			_ = json.Unmarshal(value, &text) // a boolean or a number keeps its JSON text
			env[name] = text
		}
	}
	return configDirectory, env
}

// removeClaudeSession deletes the files that a session leaves despite --no-session-persistence.
// A project directory is named after the working directory, whose path is unique to the trial.
func removeClaudeSession(configDirectory string, t Trial) error {
	var errs []error
	projectPattern := "projects/*-" + filepath.Base(t.Directory) + "-" + workDirectoryName
	for _, pattern := range []string{projectPattern, "projects/*/" + t.SessionID, "session-env/" + t.SessionID} {
		names, _ := fs.Glob(os.DirFS(configDirectory), pattern) // the patterns are valid
		for _, name := range names {
			errs = append(errs, os.RemoveAll(filepath.Join(configDirectory, name)))
		}
	}
	return errors.Join(errs...)
}
