package pi

import (
	"bytes"
	"cmp"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

// maxSubagentDepth limits the time per line, because each nesting level is decoded again.
const maxSubagentDepth = 8

// thread parses the messages of a session, or of a subagent embedded in a tool result.
type thread struct {
	OpenCalls transcript.OpenToolCalls `json:",omitempty"` // of the last response
	Prompts   transcript.PromptTracker `json:",omitzero"`

	dialect *Dialect
	depth   int
}

// parseMessage adds the rows of m, and returns the total usage of the responses that it added.
func (t *thread) parseMessage(m *message, attribution schema.Attribution, line *jsonl.Line, out *source.Sink) (added usage) {
	switch m.Role {
	case "system":
		m.addContextParts(attribution, out)
	case "user":
		m.addContextParts(attribution, out)
		text := m.getText()
		id := newMessageKey(transcript.DescribeText(text), m.getTime(), attribution)
		t.Prompts.AddPrompt(transcript.Prompt{ID: id, Attribution: attribution, Text: text, Line: line, ExtractText: extractPromptText}, out)
	case "assistant":
		t.parseResponse(m, attribution, out)
		return m.Usage
	case "toolResult":
		if key, ok := t.OpenCalls.Remove(m.ToolCallID); ok {
			var textBytes, imageCount int64
			for _, b := range m.Content {
				textBytes += b.Text.TextBytes()
				if b.Type == "image" {
					imageCount++
				}
			}
			result := transcript.NewToolResult(attribution.OccurredAt, textBytes, m.IsError || t.dialect.ReportsFailure(m.Details))
			result.ResultImageCount = schema.Positive(imageCount)
			out.Add(&schema.ToolCall{ID: key, ToolResult: result})
		}
		return t.parseSubagents(m, attribution, out)
	}
	return added
}

func (t *thread) parseResponse(m *message, attribution schema.Attribution, out *source.Sink) {
	id := m.newResponseKey(attribution.OccurredAt)
	if !m.Usage.isEmpty() {
		event := &schema.UsageEvent{ID: id, Attribution: attribution, Counts: m.Usage.toCounts(), Thinking: m.measureThinking(), OutputSizes: m.measureOutput()}
		event.Provider, event.Model, event.Effort = m.Provider, cmp.Or(m.ResponseModel, m.Model), m.ThinkingLevel
		event.OutputIsLowerBound = m.StopReason == "aborted" || m.StopReason == "error"
		out.Add(event)
	}
	if m.StopReason == "aborted" {
		addMessage(&schema.Message{Kind: schema.KindInterruption}, m.getTime(), attribution, out)
	}
	t.OpenCalls = t.OpenCalls[:0]
	for i, b := range m.Content {
		if b.Type == "toolCall" {
			key := newToolCallKey(id, i)
			t.OpenCalls.Add(b.ID, key)
			out.Add(t.dialect.NewToolCall(key, attribution, b.Name, b.Arguments))
		}
	}
}

func newToolCallKey(responseKey schema.ID, blockIndex int) schema.ID {
	return schema.NewToolCallID(Name, responseKey.String()+" "+schema.FormatInt(int64(blockIndex)))
}

func (m *message) measureThinking() schema.Thinking {
	thinking := schema.NewEmptyThinking()
	for _, b := range m.Content {
		switch {
		case b.Type != "thinking":
		case b.IsRedacted: // its text is a placeholder
			thinking.AddBlock(0, b.Signature.TextBytes())
		case m.API == "openai-completions": // the signature is only the name of the response field
			transcript.AddThinkingBlock(&thinking, b.Thinking, 0)
		default:
			transcript.AddThinkingBlock(&thinking, b.Thinking, b.Signature.TextBytes())
		}
	}
	return thinking
}

// parseSubagents is parseMessage for the conversations that an extension embeds in a tool result.
func (t *thread) parseSubagents(result *message, attribution schema.Attribution, out *source.Sink) (added usage) {
	if t.depth >= maxSubagentDepth || !bytes.Contains(result.Details, []byte(`"messages"`)) {
		return added
	}
	var details struct {
		Results []struct {
			Agent    string    `json:"agent"`
			Messages []message `json:"messages"`
		} `json:"results"`
	}
	_ = source.Decode(result.Details, &details) // the schema of details depends on the tool
	endedAt := attribution.OccurredAt
	for i, run := range details.Results {
		agentID := schema.NewID("pi-agent", result.ToolCallID, schema.FormatInt(int64(endedAt)), schema.FormatInt(int64(i)))
		attribution.Scope, attribution.AgentID, attribution.AgentType = schema.ScopeSubagent, agentID.String()[:16], run.Agent
		subagent := thread{dialect: t.dialect, depth: t.depth + 1}
		for _, m := range run.Messages {
			attribution.OccurredAt, m.entryID = cmp.Or(m.getTime(), endedAt), attribution.AgentID
			messageUsage := subagent.parseMessage(&m, attribution, nil, out)
			added.addUsage(&messageUsage, 1)
		}
	}
	return added
}

// newMessageKey derives a key from the kind, length and time of row, which a fork's copy preserves.
func newMessageKey(row *schema.Message, writtenAt schema.Time, attribution schema.Attribution) schema.ID {
	at := cmp.Or(writtenAt, attribution.OccurredAt)
	return schema.NewID("pi-message", row.Kind, schema.FormatInt(row.TextLength.Value), schema.FormatInt(int64(at)))
}

func addMessage(row *schema.Message, writtenAt schema.Time, attribution schema.Attribution, out *source.Sink) {
	row.ID, row.Attribution = newMessageKey(row, writtenAt, attribution), attribution
	out.Add(row)
}
