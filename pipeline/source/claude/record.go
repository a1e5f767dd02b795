package claude

import (
	"bytes"
	"cmp"
	"errors"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

// record is a transcript line of any type, decoded in one pass.
type record struct {
	Type             string `json:"type"`
	Subtype          string `json:"subtype"`
	UUID             string `json:"uuid"`
	Timestamp        string `json:"timestamp"`
	SessionID        string `json:"sessionId"`
	RequestID        string `json:"requestId"`
	RequestSessionID string `json:"requestSessionId"` // on a fork's copy, the session that made the call
	ForkedFrom       struct {
		SessionID string `json:"sessionId"`
	} `json:"forkedFrom"` // on every line that /branch copied
	Cwd              string        `json:"cwd"`
	GitBranch        string        `json:"gitBranch"`
	Version          string        `json:"version"`
	IsSidechain      bool          `json:"isSidechain"`
	AgentID          string        `json:"agentId"`
	IsMeta           bool          `json:"isMeta"`
	IsCompactSummary bool          `json:"isCompactSummary"`
	BlockIndex       *source.Count `json:"apiBlockIndex"` // within the response; older clients omit it

	Skill      string     `json:"attributionSkill"`
	MCPServer  string     `json:"attributionMcpServer"`
	Effort     source.Raw `json:"effort"` // a value that is no string is ignored
	Entrypoint string     `json:"entrypoint"`

	Message    message    `json:"message"`
	Attachment attachment `json:"attachment"`
	Rendered   []struct {
		Content source.Raw `json:"content"`
	} `json:"rendered"` // the attachment as the model received it; older clients omit it
	CompactMetadata struct {
		PreTokens source.Count `json:"preTokens"`
	} `json:"compactMetadata"`
	Progress struct {
		Type    string     `json:"type"`
		AgentID string     `json:"agentId"`
		Record  source.Raw `json:"message"` // a copy of a line of the subagent's transcript
	} `json:"data"`
}

type message struct {
	ID          string     `json:"id"`
	Model       string     `json:"model"`
	StopReason  string     `json:"stop_reason"`
	StopDetails source.Raw `json:"stop_details"`
	Content     []block    `json:"content"`
	Usage       source.Raw `json:"usage"`
	Diagnostics source.Raw `json:"diagnostics"`
}

type block struct {
	Type      string     `json:"type"`
	Text      source.Raw `json:"text"`
	Thinking  source.Raw `json:"thinking"`
	Signature source.Raw `json:"signature"`
	Data      source.Raw `json:"data"`    // of redacted thinking
	Trigger   source.Raw `json:"trigger"` // of a fallback

	ID    string     `json:"id"`
	Name  string     `json:"name"`
	Input source.Raw `json:"input"`

	ToolUseID string     `json:"tool_use_id"`
	Content   source.Raw `json:"content"`
	IsError   bool       `json:"is_error"`
}

// isIgnoredLineType reports whether line certainly has a type from which nothing
// is stored. It requires the type to precede any nested object; other lines are
// decoded completely.
func isIgnoredLineType(line []byte) bool {
	// The search pattern starts at the y, which is rarer than a quote.
	head, rest, found := bytes.Cut(line[:min(len(line), 128)], []byte(`ype":"`))
	if !found || !bytes.HasSuffix(head, []byte(`,"t`)) && string(head) != `{"t` || bytes.IndexByte(head[1:], '{') >= 0 {
		return false
	}
	lineType, _, isComplete := bytes.Cut(rest, []byte(`"`))
	if !isComplete {
		return false
	}
	switch string(lineType) {
	case "user", "assistant", "attachment", "system", "progress", "cost-state", "pr-link":
		return false
	case "queue-operation", "api-request": // their timestamps date the start of a log, and its totals
		return false
	default:
		return true
	}
}

// decode decodes line into r, reusing r's memory. With source.ErrMismatch, r
// contains every field except the mismatched one.
func (r *record) decode(line []byte) error {
	blocks := r.Message.Content
	clear(blocks[:cap(blocks)])
	*r = record{Message: message{Content: blocks[:0]}}
	err := source.Decode(line, r)
	if !errors.Is(err, source.ErrMismatch) {
		return err
	}
	if r.Type != "user" && r.Type != "assistant" {
		return nil // other line types use the same field names with other value types
	}
	text, ok := transcript.DecodeStringContent(line)
	if !ok {
		return err
	}
	r.Message.Content = append(blocks[:0], block{Type: "text", Text: text})
	return nil
}

func (m *message) joinText() string {
	return transcript.JoinTextBlocks(m.Content, func(b *block) (string, source.Raw) { return b.Type, b.Text })
}

// getOriginalSessionID returns the session that a fork copied the line from, or "" if it is not marked as a copy.
func (r *record) getOriginalSessionID() string {
	if originalID := cmp.Or(r.RequestSessionID, r.ForkedFrom.SessionID); originalID != r.SessionID {
		return originalID
	}
	return ""
}

func (r *record) getLabels() schema.Labels {
	return schema.Labels{Skill: r.Skill, MCPServer: r.MCPServer, Effort: r.Effort.Text(), Entrypoint: r.Entrypoint}
}

// isNewPrompt reports whether a user line starts a turn, unlike tool results and injected text.
func (r *record) isNewPrompt() bool {
	return !r.IsMeta && len(r.Message.Content) > 0 && r.Message.Content[0].Type != "tool_result"
}

// decodeCategory returns the refusal category in stop_details or in a fallback's trigger, or "".
func decodeCategory(details source.Raw) string {
	var refusal struct {
		Category string `json:"category"`
	}
	if details.IsObject() {
		_ = source.Decode(details, &refusal) // the category is optional
	}
	return refusal.Category
}
