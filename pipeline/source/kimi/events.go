package kimi

import (
	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

var toolClasses = transcript.ToolClasses{
	"ReadFile": schema.ToolRead, "Read": schema.ToolRead, "Grep": schema.ToolSearch, "Shell": schema.ToolShell, "Bash": schema.ToolShell,
	"WriteFile": schema.ToolEdit, "StrReplaceFile": schema.ToolEdit, "Write": schema.ToolEdit, "Edit": schema.ToolEdit,
}

// eventTracker adds the prompts and tool calls of either client. It is part of a parser's state.
type eventTracker struct {
	OpenCalls transcript.OpenToolCalls `json:",omitempty"`
	Prompts   transcript.PromptTracker `json:",omitzero"`
}

// newEventKey includes the time, because prompts have no id, and the ids of tool calls can be counters.
func newEventKey(kind, detail string, attribution schema.Attribution) schema.ID {
	return schema.NewID("kimi-event", kind, detail, schema.FormatInt(int64(attribution.OccurredAt)))
}

func (t *eventTracker) addPrompt(text string, isFramework bool, attribution schema.Attribution, line *jsonl.Line, out *source.Sink) {
	t.Prompts.AddPrompt(transcript.Prompt{
		ID: newEventKey("prompt", schema.FormatInt(int64(len(text))), attribution), Attribution: attribution,
		Text: text, IsFramework: isFramework, Line: line, ExtractText: extractPromptText,
	}, out)
}

// extractPromptText accepts a line of either client.
func extractPromptText(line []byte) string {
	var r struct {
		Input   transcript.Content `json:"input"`
		Message cliMessage         `json:"message"`
	}
	_ = source.Decode(line, &r) // an invalid line has no text
	return r.Input.JoinText() + r.Message.Payload.UserInput.JoinText()
}

// addToolCall qualifies callID with the agent, because one log can interleave several agents.
func (t *eventTracker) addToolCall(callID, name string, arguments source.Raw, attribution schema.Attribution, out *source.Sink) {
	callID = attribution.AgentID + " " + callID
	key := newEventKey("tool", callID, attribution)
	t.OpenCalls.Add(callID, key)
	out.Add(toolClasses.NewToolCall(key, attribution, name, arguments))
}

func (t *eventTracker) addToolResult(callID string, output transcript.Content, isError bool, attribution schema.Attribution, out *source.Sink) {
	t.OpenCalls.AddResult(attribution.AgentID+" "+callID, transcript.NewToolResult(attribution.OccurredAt, output.CountTextBytes(), isError), out)
}

func addCompaction(attribution schema.Attribution, out *source.Sink) {
	out.Add(&schema.Message{ID: newEventKey("compaction", "", attribution), Attribution: attribution, Kind: schema.KindCompaction})
}
