package pi_test

import (
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/schema"
)

func TestContextPartsAndOutputSizes(t *testing.T) {
	history := formatMessage("system", 1, `"content":"123","sections":{"rules":"45","skills":"6789","removed":null},`+
		`"toolsAdded":[{"name":"read","description":"abc","parameters":{}}]`) +
		formatMessage("user", 2, `"content":[{"type":"image","data":"AAAA"}]`) +
		formatResponse("r1", 3, `{"type":"text","text":"Done."}`, `{"type":"toolCall","id":"c","name":"read","arguments":{"a":1}}`)
	rows := readRows(t, map[string]string{
		sessions + "a.jsonl": formatHeader("a", 0, "") + history,
		sessions + "b.jsonl": formatHeader("b", 9, "a.jsonl") + history,
	})
	sourcetest.AssertEqual(t, []string{"skills/// 4 0", "system_prompt/// 5 0", "tool_schemas/read// 9 0", "user_prompts/image// 0 1"},
		sourcetest.FormatContextParts(rows))
	expected := schema.OutputSizes{ProseBytes: schema.Some[int64](5), ToolInputBytes: schema.Some[int64](7)}
	sourcetest.AssertEqual(t, expected, sourcetest.ListRecords[schema.UsageEvent](rows)[0].OutputSizes)
}
