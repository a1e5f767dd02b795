package codex_test

import (
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/schema"
)

func newTextMessage(role, text string) line {
	return newResponseItem("message", `"role":"`+role+`","content":[{"type":"input_text","text":`+quoteJSON(text)+`}]`)
}

func TestContextPartsAndOutputSizes(t *testing.T) {
	meta := newSessionMeta(1, "0.160.0", `,"base_instructions":{"text":"12345"}`)
	history := []line{
		meta, newTurn(2),
		newTextMessage("developer", "<permissions instructions>"),
		newTextMessage("developer", "<skills_instructions>\n- r0: a root\n- pdf: Reads. (file: a)"),
		newTextMessage("developer", "CAVEMAN MODE ACTIVE"),
		newTextMessage("user", "# AGENTS.md instructions"),
		newTextMessage("user", "<skill>\n<name>pdf</name>"),
		newTextMessage("user", "<secret> typed by the user"),
		newTextMessage("assistant", "Done."),
		newResponseItem("function_call", `"call_id":"c","name":"plan","arguments":"{\"a\":1}"`),
		newUsageRecord(1, "r1", 100),
	}
	rows := threads{1: history, 9: append([]line{newSessionMeta(9, "0.160.0", formatFork(1))}, history...)}.readRows(t)
	sourcetest.AssertEqual(t, []string{
		"hook_context/caveman// 19 0",
		"instruction_files/AGENTS.md// 24 0",
		"reminders/permissions_instructions// 26 0",
		"skills//listing/ 35 0",
		"skills/pdf/body/ 24 0",
		"skills/pdf/listing/ 23 0",
		"system_prompt/// 5 0",
	}, sourcetest.FormatContextParts(rows))
	expected := schema.OutputSizes{ProseBytes: schema.Some[int64](5), ToolInputBytes: schema.Some[int64](7)}
	sourcetest.AssertEqual(t, expected, sourcetest.ListRecords[schema.UsageEvent](rows)[0].OutputSizes)
}
