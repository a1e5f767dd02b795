package claude

import (
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/shell"
	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

var toolClasses = transcript.ToolClasses{
	"Read": schema.ToolRead, "Bash": schema.ToolShell, "PowerShell": schema.ToolShell,
	"Edit": schema.ToolEdit, "Write": schema.ToolEdit, "MultiEdit": schema.ToolEdit, "NotebookEdit": schema.ToolEdit,
	"Grep": schema.ToolSearch, "WebSearch": schema.ToolSearch, "WebFetch": schema.ToolSearch,
}

func isSequentialCallID(callID string) bool {
	return !strings.HasPrefix(callID, "toolu_") && transcript.IsSequentialCallID(callID)
}

// addToolCalls adds the tool calls of an assistant line. A sequential call id is
// not unique, so its key includes the line's uuid.
func (p *parser) addToolCalls(r *record, attribution schema.Attribution, out *source.Sink) {
	for i := range r.Message.Content {
		b := &r.Message.Content[i]
		if b.Type != "tool_use" {
			continue
		}
		key := schema.NewToolCallID(Name, b.ID)
		if isSequentialCallID(b.ID) {
			key = schema.NewToolCallID(Name, b.ID+" "+r.UUID)
			p.OpenToolCalls.Remove(b.ID) // an earlier call that got no result
			p.OpenToolCalls.Add(b.ID, key)
		}
		p.observeSkillCall(b)
		out.Add(toolClasses.NewToolCall(key, attribution, b.Name, b.Input))
	}
}

// findToolCallKey returns the key of the call that a result or hook refers to.
func (p *parser) findToolCallKey(callID string) (schema.ID, bool) {
	if isSequentialCallID(callID) {
		return p.OpenToolCalls.Find(callID)
	}
	return schema.NewToolCallID(Name, callID), true
}

func (p *parser) addToolResult(b *block, at schema.Time, out *source.Sink) {
	key, ok := p.findToolCallKey(b.ToolUseID)
	if !ok {
		return
	}
	p.OpenToolCalls.Remove(b.ToolUseID)
	textBytes, imageCount := b.Content.TextBytes(), int64(0)
	if b.Content.IsArray() {
		var parts []struct {
			Type string     `json:"type"`
			Text source.Raw `json:"text"`
		}
		_ = source.Decode(b.Content, &parts) // images and unknown parts have no text
		for _, part := range parts {
			textBytes += part.Text.TextBytes()
			if isImageType(part.Type) {
				imageCount++
			}
		}
	}
	result := transcript.NewToolResult(at, textBytes, b.IsError)
	result.ResultImageCount = schema.Positive(imageCount)
	out.Add(&schema.ToolCall{ID: key, ToolResult: result})
}

// parseHookLine records that a hook rewrote a command. The tool call has only the original command.
func (p *parser) parseHookLine(r *record, out *source.Sink) {
	if r.Attachment.Type != "hook_success" {
		return
	}
	var stdout struct {
		Output struct {
			UpdatedInput struct {
				Command string `json:"command"`
			} `json:"updatedInput"`
		} `json:"hookSpecificOutput"`
	}
	_ = source.Decode([]byte(r.Attachment.Stdout.Text()), &stdout) // most hooks print no JSON
	command := stdout.Output.UpdatedInput.Command
	if key, ok := p.findToolCallKey(r.Attachment.ToolUseID); ok && command != "" {
		out.Add(&schema.ToolCall{ID: key, ToolHook: schema.ToolHook{RewrittenToRTK: schema.Some(shell.RunsRTK(command))}})
	}
}
