package droid

import (
	"cmp"
	"errors"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

var toolClasses = transcript.ToolClasses{
	"Read": schema.ToolRead, "Edit": schema.ToolEdit, "MultiEdit": schema.ToolEdit, "Create": schema.ToolEdit,
	"ApplyPatch": schema.ToolEdit, "Grep": schema.ToolSearch, "Execute": schema.ToolShell,
}

// record is a line of a transcript.
type record struct {
	Type      string `json:"type"`
	ID        string `json:"id"`
	Timestamp string `json:"timestamp"`
	Message   struct {
		Role       string  `json:"role"`
		Model      string  `json:"modelId"`
		Visibility string  `json:"visibility"`
		Content    []block `json:"content"`
	} `json:"message"`

	Cwd               string `json:"cwd"`
	Parent            string `json:"parent"`
	ForkedAtMessageID string `json:"forkedAtMessageId"`
}

type block struct {
	Type  string     `json:"type"`
	Text  source.Raw `json:"text"`
	ID    string     `json:"id"`
	Name  string     `json:"name"`
	Input source.Raw `json:"input"`

	ToolUseID string             `json:"tool_use_id"`
	IsError   bool               `json:"is_error"`
	Content   transcript.Content `json:"content"`
}

// decodeLine replaces r with the contents of line. After source.ErrMismatch, the other fields are set.
func (r *record) decodeLine(line []byte) error {
	*r = record{}
	err := source.Decode(line, r)
	if errors.Is(err, source.ErrMismatch) {
		if text, ok := transcript.DecodeStringContent(line); ok {
			r.Message.Content = []block{{Type: "text", Text: text}}
			return nil
		}
	}
	return err
}

func (r *record) getText() string {
	return transcript.JoinTextBlocks(r.Message.Content, func(b *block) (string, source.Raw) { return b.Type, b.Text })
}

func extractPromptText(line []byte) string {
	var r record
	_ = r.decodeLine(line) // an invalid line has no text
	return r.getText()
}

// parser implements jsonl.Parser for one transcript.
type parser struct {
	Project, ParentSessionID string `json:",omitempty"`
	// LastCopiedID is the last message that a fork copied, until that message has been parsed.
	LastCopiedID     string                   `json:",omitempty"`
	LastOwnMessageAt schema.Time              `json:",omitempty"`
	LastModel        string                   `json:",omitempty"`
	OpenCalls        transcript.OpenToolCalls `json:",omitempty"`
	Prompts          transcript.PromptTracker `json:",omitzero"`

	sessionID string
	record    record
}

func (p *parser) Parse(line *jsonl.Line, out *source.Sink) error {
	r := &p.record
	err := r.decodeLine(line.Bytes)
	if errors.Is(err, source.ErrMalformed) {
		return err
	}
	attribution := p.newAttribution(schema.ParseTime(r.Timestamp))
	switch r.Type {
	case "session_start":
		source.CopyIfChanged(&p.Project, r.Cwd)
		source.CopyIfChanged(&p.ParentSessionID, r.Parent)
		source.CopyIfChanged(&p.LastCopiedID, r.ForkedAtMessageID)
	case "message":
		p.parseMessage(r, attribution, line, out)
	case "compaction_state":
		out.Add(&schema.Message{ID: r.newKey("message"), Attribution: attribution, Kind: schema.KindCompaction})
	case "": // not a record, so a type mismatch is an error
	default:
		return nil // other records reuse field names with other JSON types
	}
	if !attribution.IsCopy && attribution.OccurredAt.IsInValidRange() {
		p.LastOwnMessageAt = attribution.OccurredAt
		source.CopyIfChanged(&p.LastModel, cmp.Or(r.Message.Model, p.LastModel))
	}
	if r.Type == "message" && r.ID == p.LastCopiedID {
		p.LastCopiedID = ""
	}
	return err
}

func (p *parser) newAttribution(at schema.Time) schema.Attribution {
	return schema.Attribution{
		OccurredAt: at, SessionID: p.sessionID, ParentSessionID: p.ParentSessionID, Scope: schema.ScopeMain,
		Project: p.Project, IsCopy: p.LastCopiedID != "",
	}
}

// newKey derives a key from the record's id, which a fork's copy preserves.
func (r *record) newKey(kind string) schema.ID {
	return schema.NewID("droid", kind, cmp.Or(r.ID, r.Timestamp))
}

func (p *parser) parseMessage(r *record, attribution schema.Attribution, line *jsonl.Line, out *source.Sink) {
	if r.Message.Role == "user" && r.Message.Visibility != "user_only" {
		p.Prompts.AddPrompt(transcript.Prompt{
			ID: r.newKey("message"), Attribution: attribution, Text: r.getText(),
			IsFramework: r.Message.Visibility == "llm_only", Line: line, ExtractText: extractPromptText,
		}, out)
	}
	for i, b := range r.Message.Content {
		switch b.Type {
		case "tool_use":
			key := r.newKey("tool " + schema.FormatInt(int64(i)))
			p.OpenCalls.Add(b.ID, key)
			out.Add(toolClasses.NewToolCall(key, attribution, b.Name, b.Input))
		case "tool_result":
			p.OpenCalls.AddResult(b.ToolUseID, transcript.NewToolResult(attribution.OccurredAt, b.Content.CountTextBytes(), b.IsError), out)
		}
	}
}
