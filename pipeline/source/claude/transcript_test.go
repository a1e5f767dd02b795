package claude_test

import (
	"fmt"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source/claude"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/schema"
)

func formatShellCall(toolName, callID, command string) string {
	return fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":{"command":%q}}`, callID, toolName, command)
}

var toolSession = formatResponse(1, idA, `{"type":"thinking","thinking":"","signature":"12345"}`, defaultUsage) +
	formatResponse(2, idA, formatShellCall("Bash", "toolu_1", "git status -s"), defaultUsage) +
	formatLine("attachment", 3, `"attachment":{"type":"hook_success","toolUseID":"toolu_1",`+
		`"stdout":"{\"hookSpecificOutput\":{\"updatedInput\":{\"command\":\"rtk git status -s\"}}}"}`) +
	formatToolResult(4, "toolu_1", `"content":"é\n"`) +
	formatResponse(5, idB, formatShellCall("Bash", "call_0", "make test"), defaultUsage) +
	formatToolResult(6, "call_0", `"is_error":true,"content":[{"type":"text","text":"fail"},{"type":"image"}]`) +
	formatResponse(7, idC, formatShellCall("PowerShell", "call_0", "ls"), defaultUsage)

func TestToolCalls(t *testing.T) {
	rows := readFiles(t, map[string]string{sessionPath: toolSession})
	var actual []string
	for _, c := range sourcetest.ListRecords[schema.ToolCall](rows) {
		actual = append(actual, fmt.Sprintf("%s %s %v %t %t", c.ToolClass, c.Program, c.ResultBytes, c.IsError.Value, c.RewrittenToRTK.Value))
	}
	sourcetest.AssertEqual(t, []string{"shell git {3 true} false true", "shell make {4 true} true false", "shell ls {0 false} false false"}, actual)
	thinking := sourcetest.ListRecords[schema.UsageEvent](rows)[0].Thinking
	sourcetest.AssertEqual(t, []int64{1, 5}, []int64{thinking.RedactedBlocks.Value, thinking.ThinkingLength.Value})
}

var promptSession = formatPrompt(1, "Fix the cart, please.") +
	formatLine("user", 2, `"message":{"content":[{"type":"text","text":"[Request interrupted by user]"}]}`) +
	formatPrompt(3, "Fix the cart, please.") +
	formatPrompt(4, "Fix the card, please.") +
	formatLine("system", 5, `"subtype":"compact_boundary","message":"text","compactMetadata":{"preTokens":900}`) +
	addFields(`"isCompactSummary":true`, formatPrompt(6, "Summary."))

func TestMessages(t *testing.T) {
	var actual []string
	for _, m := range sourcetest.ListRecords[schema.Message](readFiles(t, map[string]string{sessionPath: promptSession})) {
		actual = append(actual, fmt.Sprint(m.Kind, " ", m.RepeatsPrevious.Value))
	}
	sourcetest.AssertEqual(t, []string{"prompt false", "interruption false", "prompt true", "prompt false", "compaction false", "framework false"}, actual)
}

func FuzzTranscript(f *testing.F) {
	sourcetest.Fuzz(f, claude.Adapter{}, sessionPath, toolSession, promptSession+costStateLine,
		formatProgress(1, formatResponse(1, "relay", "", defaultUsage+","+fallbackUsage)))
}
