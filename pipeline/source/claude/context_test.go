package claude_test

import (
	"strings"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/schema"
)

func formatAttachment(second int, attachmentType, fields string) string {
	return formatLine("attachment", second, `"attachment":{"type":"`+attachmentType+`",`+fields+`}`)
}

func TestContextPartsAreSizedAndNamedOnce(t *testing.T) {
	lines := formatAttachment(1, "prompt_snapshot", `"systemPrompt":["a\nb","é"],"tools":[{"name":"mcp__db__query","description":"d","schema":{"name":"0123456789012"}}]`) +
		formatAttachment(2, "skill_listing", `"content":"- pdf: Reads.\n- hunter2: a bullet\n- kit:go: Runs.","names":["pdf","kit:go"]`) +
		formatAttachment(3, "instructions", `"files":[{"path":"C:\\a\\CLAUDE.md","type":"Project","content":"123"},{"path":"/b/CLAUDE.md","type":"Project","content":"45"}]`) +
		formatAttachment(4, "deferred_tools_delta", `"addedNames":["Cron","mcp__my_db__a"],"addedLines":["Cron","mcp__my_db__a"]`) +
		formatAttachment(5, "mcp_instructions_delta", `"addedNames":["my db"],"addedBlocks":["1234"]`) +
		formatAttachment(6, "deferred_tools_record", `"entries":[{"name":"Cron","description":"123","input_schema":{}}]`) +
		formatAttachment(7, "hook_additional_context", `"hookEvent":"SubagentStart","content":["CAVEMAN MODE ACTIVE.","other"]`) +
		formatAttachment(8, "hook_success", `"hookEvent":"SessionStart","content":"12"`) +
		formatAttachment(9, "hook_success", `"hookEvent":"PostToolUse","content":"not sent"`) +
		addFields(`"rendered":[{"content":"1234567"}]`, formatAttachment(10, "date", `"date":"2026-12-28"`)) +
		formatAttachment(11, "credential_org", `"organizationUuid":"not sent"`) +
		addFields(`"isMeta":true`, formatPrompt(12, "Base directory for this skill: /s/pdf\n\nBody")) +
		formatLine("user", 13, `"message":{"content":[{"type":"image","source":{"data":"AAAA"}}]}`)
	rows := readFiles(t, map[string]string{sessionPath: lines + lines, projectDir + "s2.jsonl": moveToSession("s2", lines)})
	sourcetest.AssertEqual(t, []string{
		"hook_context/SessionStart/SessionStart/ 2 0",
		"hook_context/SubagentStart/SubagentStart/ 5 0",
		"hook_context/caveman/SubagentStart/ 20 0",
		"instruction_files/CLAUDE.md/Project/ 5 0",
		"reminders/date// 7 0",
		"skills/kit:go/listing/ 15 0",
		"skills/pdf/body/ 43 0",
		"skills/pdf/listing/ 34 0",
		"system_prompt/// 5 0",
		"tool_listings/deferred_tools/listing/ 5 0",
		"tool_listings/my_db/body/my_db 4 0",
		"tool_listings/my_db/listing/my_db 14 0",
		"tool_schemas/Cron/deferred/ 9 0",
		"tool_schemas/mcp__db__query//db 24 0",
		"user_prompts/image// 0 1",
	}, sourcetest.FormatContextParts(rows))
}

func TestOutputSizesSumDistinctLines(t *testing.T) {
	prose := formatResponse(1, idA, `{"type":"text","text":"a\tb"}`, defaultUsage)
	toolUse := formatLine("assistant", 2, `"message":{"id":"`+idA+`","model":"opus","usage":{`+defaultUsage+`},
		"diagnostics":{"cache_miss_reason":{"type":"tools_changed","cache_missed_input_tokens":7}},
		"content":[{"type":"tool_use","id":"toolu_1","name":"Glob","input":{"a":1}}]}`)
	toolUse = strings.ReplaceAll(toolUse, "\n\t\t", "")
	calls := sourcetest.ListRecords[schema.UsageEvent](readFiles(t, map[string]string{sessionPath: prose + toolUse + toolUse + prose}))
	sourcetest.AssertEqual(t, 1, len(calls))
	sourcetest.AssertEqual(t, schema.OutputSizes{ProseBytes: schema.Some[int64](3), ToolInputBytes: schema.Some[int64](7)}, calls[0].OutputSizes)
	sourcetest.AssertEqual(t, schema.CacheMiss{CacheMissReason: "tools_changed", CacheMissedTokens: schema.Some[int64](7)}, calls[0].CacheMiss)
}

func TestInputHashComparesCommandsWithinSession(t *testing.T) {
	formatCall := func(second int, callID, input string) string {
		return formatResponse(second, idA, `{"type":"tool_use","id":"`+callID+`","name":"Bash","input":`+input+`}`, defaultUsage)
	}
	calls := sourcetest.ListRecords[schema.ToolCall](readFiles(t, map[string]string{sessionPath: "" +
		formatCall(1, "toolu_1", `{"command":"make a","description":"Build"}`) +
		formatCall(2, "toolu_2", `{"command":"make a","description":"Retry"}`) +
		formatCall(3, "toolu_3", `{"command":"make b"}`) +
		moveToSession("s2", formatCall(4, "toolu_4", `{"command":"make a"}`)) +
		formatToolResult(5, "toolu_1", `"content":[{"type":"image","source":{"data":"AAAA"}},{"type":"text","text":"ok"}]`),
	}))
	var isEqualToFirst []bool
	for _, call := range calls {
		isEqualToFirst = append(isEqualToFirst, call.InputHash.Valid && call.InputHash == calls[0].InputHash)
	}
	sourcetest.AssertEqual(t, []bool{true, true, false, false}, isEqualToFirst)
	sourcetest.AssertEqual(t, [2]int64{2, 1}, [2]int64{calls[0].ResultBytes.Value, calls[0].ResultImageCount.Value})
}

func TestSkillBodyIsNamedAfterItsInvocation(t *testing.T) {
	formatMeta := func(second int, text string) string { return addFields(`"isMeta":true`, formatPrompt(second, text)) }
	rows := readFiles(t, map[string]string{sessionPath: "" +
		formatResponse(1, idA, `{"type":"tool_use","id":"toolu_1","name":"Skill","input":{"skill":"loop"}}`, defaultUsage) +
		formatToolResult(2, "toolu_1", `"content":"Launching"`) + formatMeta(3, "Body") +
		formatPrompt(4, "<command-message>go</command-message>\n<command-name>/kit:go</command-name>") +
		formatMeta(5, "Base directory for this skill: /go") +
		formatPrompt(6, "<command-name>/clear</command-name>") + formatMeta(7, "<local-command-caveat>") + formatMeta(8, "Continue"),
	})
	sourcetest.AssertEqual(t, []string{"skills/kit:go/body/ 34 0", "skills/loop/body/ 4 0"}, sourcetest.FormatContextParts(rows))
}
