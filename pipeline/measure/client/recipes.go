package client

import "github.com/tokenlake/tokenlake/pipeline/measure/sink"

// Recipes lists every known client.
var Recipes = []*Recipe{claude, codex, gemini, openCode, pi, qwen, copilot, cursor}

// ListNames returns the names of Recipes.
func ListNames() []string {
	var names []string
	for _, recipe := range Recipes {
		names = append(names, recipe.Name)
	}
	return names
}

var codex = &Recipe{
	Name: "codex", isolatedVariant: "minimal home (floor)",
	configure: func(t Trial) launch {
		return launch{
			args: []string{"exec", "--skip-git-repo-check", Prompt},
			env:  environment{"CODEX_HOME": t.temporaryHome(), "SINK_API_KEY": placeholderKey},
			files: map[string]string{"config.toml": formatJSON(`model_provider = "sink"
analytics.enabled = false
features = { plugins = false, apps = false }
model_providers.sink = { name = "Sink", base_url = %s, wire_api = "responses", env_key = "SINK_API_KEY" }
`, t.SinkURL+"/v1")},
		}
	},
	Spawner: &Spawner{
		toolNames: []string{"spawn_agent"}, fixedTypes: []string{"default"},
		newArguments: func(_, task string) arguments {
			return arguments{"task_name": taskDescription, "message": task, "fork_turns": "none"}
		},
		waitCall: &sink.ToolCall{Name: "wait_agent", Arguments: arguments{"timeout_ms": 30000}},
	},
	policyFiles: policyFiles{
		"linux":   {"/etc/codex/managed_config.toml", "/etc/codex/requirements.toml"},
		"darwin":  {"/etc/codex/managed_config.toml", "/etc/codex/requirements.toml", "/Library/Managed Preferences/com.openai.codex.plist"},
		"windows": {`C:\ProgramData\OpenAI\Codex\requirements.toml`},
	},
}

var gemini = &Recipe{
	Name: "gemini", isolatedVariant: "isolated home (api-key mode)",
	configure: func(t Trial) launch {
		return launch{
			args: []string{"-p", Prompt, "--skip-trust", "-m", "gemini-2.5-flash"},
			env:  environment{"GEMINI_API_KEY": placeholderKey, "GOOGLE_GEMINI_BASE_URL": t.SinkURL},
			files: map[string]string{
				".gemini/settings.json": `{"security":{"auth":{"selectedType":"gemini-api-key"}},"privacy":{"usageStatisticsEnabled":false}}`,
			},
		}
	},
	Spawner: &Spawner{
		toolNames:    []string{"invoke_agent"},
		newArguments: func(agentType, task string) arguments { return arguments{"agent_name": agentType, "prompt": task} },
	},
	policyFiles: policyFiles{
		"linux":   {"/etc/gemini-cli/settings.json"},
		"darwin":  {"/Library/Application Support/GeminiCli/settings.json"},
		"windows": {`C:\ProgramData\gemini-cli\settings.json`},
	},
}

var openCode = &Recipe{
	Name: "opencode", isolatedVariant: "isolated config",
	configure: func(t Trial) launch {
		return launch{
			args: []string{"run", Prompt, "--model", "openai/gpt-4o", "--title", "x"},
			env: environment{
				"OPENCODE_CONFIG_CONTENT":     formatJSON(`{"provider":{"openai":{"options":{"baseURL":%s,"apiKey":%s}}}}`, t.SinkURL+"/v1", placeholderKey),
				"OPENCODE_DISABLE_AUTOUPDATE": "true", "OPENCODE_DISABLE_MODELS_FETCH": "true", "npm_config_offline": "true",
			},
		}
	},
	Spawner: &Spawner{
		toolNames: []string{"task"},
		newArguments: func(agentType, task string) arguments {
			return arguments{"description": taskDescription, "subagent_type": agentType, "prompt": task}
		},
	},
	policyFiles: policyFiles{
		"linux":   {"/etc/opencode/opencode.json*"},
		"darwin":  {"/Library/Application Support/opencode/opencode.json*", "/Library/Managed Preferences/ai.opencode.managed.plist"},
		"windows": {`C:\ProgramData\opencode\opencode.json*`},
	},
}

var pi = &Recipe{
	Name: "pi", isolatedVariant: "isolated home (4 default tools)",
	configure: func(t Trial) launch {
		return launch{
			args: []string{"-p", Prompt, "--provider", "sink", "--model", "sink-model"},
			env:  environment{"PI_CODING_AGENT_DIR": t.temporaryHome(), "PI_OFFLINE": "1"},
			files: map[string]string{"models.json": formatJSON(
				`{"providers":{"sink":{"baseUrl":%s,"api":"anthropic-messages","apiKey":%s,"models":[{"id":"sink-model"}]}}}`, t.SinkURL, placeholderKey)},
		}
	},
}

var qwen = &Recipe{
	Name: "qwen", isolatedVariant: "isolated config",
	configure: func(t Trial) launch {
		return launch{
			args: []string{"-p", Prompt, "--auth-type", "openai"},
			env: environment{
				"OPENAI_BASE_URL": t.SinkURL + "/v1", "OPENAI_API_KEY": placeholderKey, "OPENAI_MODEL": "qwen3-coder-plus",
				"QWEN_USAGE_STATISTICS_ENABLED": "false",
			},
		}
	},
	// The types are fixed because Qwen Code also lists types that launch other vendors' clients with their own credentials.
	Spawner: &Spawner{toolNames: []string{"agent"}, fixedTypes: []string{"general-purpose", "Explore"}, newArguments: newAgentArguments},
	policyFiles: policyFiles{
		"linux":   {"/etc/qwen-code/settings.json"},
		"darwin":  {"/Library/Application Support/QwenCode/settings.json"},
		"windows": {`C:\ProgramData\qwen-code\settings.json`},
	},
}

var copilot = &Recipe{
	Name: "copilot", isolatedVariant: "isolated config",
	configure: func(t Trial) launch {
		return launch{
			args: []string{"-p", Prompt},
			env:  environment{"COPILOT_OFFLINE": "true", "COPILOT_PROVIDER_BASE_URL": t.SinkURL + "/v1", "COPILOT_MODEL": "gpt-4.1"},
		}
	},
	Spawner: &Spawner{
		toolNames: []string{"task"},
		newArguments: func(agentType, task string) arguments {
			return arguments{"name": agentType, "description": taskDescription, "agent_type": agentType, "prompt": task}
		},
	},
}

var cursor = &Recipe{
	Name:               "cursor-agent",
	UnmeasurableReason: "Cursor builds the model request on its own servers, so a local sink cannot capture it",
}
