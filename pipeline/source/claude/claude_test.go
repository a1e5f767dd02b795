package claude_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source/claude"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/schema"
)

func TestTranscriptsAreFoundInEveryRoot(t *testing.T) {
	const desktopSession = "/local-agent-mode-sessions/a/b/local_c/.claude"
	for _, configDir := range []string{
		".claude", ".config/claude", "from-settings",
		"Library/Developer/Xcode/CodingAssistant/ClaudeAgentConfig",
		".config/Claude" + desktopSession,
		"Library/Application Support/Claude-3p" + desktopSession,
		"AppData/Roaming/Claude" + desktopSession,
		"AppData/Local/Claude-3p" + desktopSession,
		"AppData/Local/Packages/Claude_abc/LocalCache/Roaming/Claude" + desktopSession,
	} {
		t.Run(configDir, func(t *testing.T) {
			sourcetest.AssertEqual(t, []string{"s1/main opus 10 0 0 0 0 50"}, formatCalls(readFiles(t, map[string]string{
				".claude/settings.json":                     `{"env":{"CLAUDE_CONFIG_DIR":"~/from-settings"}}`,
				configDir + "/projects/-work-shop/s1.jsonl": formatResponse(1, idA, "", defaultUsage),
				configDir + "/audit.jsonl":                  formatResponse(2, idB, "", defaultUsage),
			})))
		})
	}
}

func TestIsolatedHomeIgnoresConfigDirOutsideIt(t *testing.T) {
	otherHome := sourcetest.WriteHome(t, map[string]string{sessionPath: formatResponse(1, idA, "", defaultUsage)})
	settings := fmt.Sprintf(`{"env":{"CLAUDE_CONFIG_DIR":%q}}`, filepath.Join(otherHome, ".claude"))
	sourcetest.AssertEqual(t, nil, formatCalls(readFiles(t, map[string]string{".claude/settings.json": settings})))
}

// Each directory of testdata is the projects directory of one client generation. All log the
// same session: a prompt, a response that runs a command and a subagent, and a final response.
func TestClientGenerations(t *testing.T) {
	for _, generation := range []string{"v1.0", "v2.0", "v2.1-early", "v2.1-current"} {
		t.Run(generation, func(t *testing.T) {
			home := t.TempDir()
			if err := os.CopyFS(filepath.Join(home, projectDir), os.DirFS(filepath.Join("testdata", generation))); err != nil {
				t.Fatal(err)
			}
			rows := sourcetest.ReadHome(t, claude.Adapter{}, home)
			writes := map[bool][]string{true: {"0 0 2000", "0 0 300", "0 0 900"}, false: {"2000 0 0", "300 0 0", "900 0 0"}}[generation == "v1.0"]
			sourcetest.AssertEqual(t, []string{
				"s1/main claude-sonnet-4-5 3 0 " + writes[0] + " 120",
				"s1/main claude-sonnet-4-5 5 2000 " + writes[1] + " 60",
				"s1/subagent claude-haiku-4-5 4 0 " + writes[2] + " 80",
			}, formatCalls(rows))

			var toolCalls []string
			for _, call := range sourcetest.ListRecords[schema.ToolCall](rows) {
				toolCalls = append(toolCalls, fmt.Sprintf("%s %s %d", call.ToolClass, call.Program, call.ResultBytes.Value))
			}
			sourcetest.AssertEqual(t, []string{"shell git 5", "other  6"}, toolCalls)
			sourcetest.AssertEqual(t, 2, len(sourcetest.ListRecords[schema.Message](rows)))
			sourcetest.AssertEqual(t, generation == "v2.1-current", len(sourcetest.ListRecords[schema.ClientTotal](rows)) > 0)
			sourcetest.AssertEqual(t, nil, sourcetest.ListRecords[schema.SkippedRecord](rows))
		})
	}
}
