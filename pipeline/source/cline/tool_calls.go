package cline

import (
	"slices"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

var toolClasses = transcript.ToolClasses{
	"read_files": schema.ToolRead, "editor": schema.ToolEdit, "apply_patch": schema.ToolEdit,
	"search_codebase": schema.ToolSearch, "run_commands": schema.ToolShell,
}

// splitArguments returns the arguments of each command or file of a tool call. Each has its own result, and its own row.
func splitArguments(call *block) []source.Raw {
	var lists struct {
		Commands []source.Raw `json:"commands"`
		Files    []source.Raw `json:"files"`
	}
	if call.Name == "run_commands" || call.Name == "read_files" {
		_ = source.Decode(call.Input, &lists) // a call with invalid arguments is still a call
	}
	items, prefix := lists.Commands, `{"command":`
	if len(items) == 0 {
		items, prefix = lists.Files, `{"path":`
	}
	if len(items) == 0 {
		return []source.Raw{call.Input}
	}
	for i, item := range items {
		if item.IsString() {
			items[i] = slices.Concat([]byte(prefix), item, []byte("}"))
		}
	}
	return items
}

func (t *thread) addToolCalls(call *block, responseKey schema.ID, blockIndex int) {
	var keys []schema.ID
	for i, arguments := range splitArguments(call) {
		keys = append(keys, schema.NewID("tool", responseKey.String(), schema.FormatInt(int64(blockIndex)), schema.FormatInt(int64(i))))
		t.out.Add(toolClasses.NewToolCall(keys[i], t.attribution, call.Name, arguments))
	}
	t.openCalls[call.ID] = keys
}

func (t *thread) addToolResults(result *block) {
	var items []struct {
		Result    source.Raw `json:"result"`
		Text      source.Raw `json:"text"`
		IsSuccess *bool      `json:"success"`
	}
	if result.Content.IsArray() {
		_ = source.Decode(result.Content, &items) // the schema of a result depends on the tool
	}
	keys := t.openCalls[result.ToolUseID]
	delete(t.openCalls, result.ToolUseID)
	for i, key := range keys {
		textBytes, isError := result.Content.TextBytes(), result.IsError
		ownItems := items
		if len(keys) > 1 {
			ownItems = items[min(i, len(items)):min(i+1, len(items))]
		}
		for _, item := range ownItems {
			textBytes += item.Result.TextBytes() + item.Text.TextBytes()
			isError = isError || item.IsSuccess != nil && !*item.IsSuccess
		}
		t.out.Add(&schema.ToolCall{ID: key, ToolResult: transcript.NewToolResult(t.attribution.OccurredAt, textBytes, isError)})
	}
}
