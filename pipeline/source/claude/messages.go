package claude

import (
	"cmp"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

func (p *parser) parseUserLine(r *record, at schema.Time, line *jsonl.Line, out *source.Sink) {
	p.Responses.observeUserLine(r)
	for i := range r.Message.Content {
		if b := &r.Message.Content[i]; b.Type == "tool_result" {
			p.addToolResult(b, at, out)
		}
	}
	text := r.Message.joinText()
	p.addUserParts(r, text, at, out)
	if text != "" {
		p.Prompts.AddPrompt(transcript.Prompt{
			ID: newMessageKey(r), Attribution: p.attributeRecord(r, at), Text: text, IsFramework: r.IsMeta || r.IsCompactSummary,
			Line: line, ExtractText: extractText,
		}, out)
	}
}

func (p *parser) parseSystemLine(r *record, at schema.Time, out *source.Sink) {
	if r.Subtype == "compact_boundary" {
		out.Add(&schema.Message{
			ID: newMessageKey(r), Attribution: p.attributeRecord(r, at), Kind: schema.KindCompaction,
			ContextTokens: schema.Positive(r.CompactMetadata.PreTokens.Int()),
		})
	}
}

// newMessageKey derives the key from the uuid and timestamp, which a fork's copy preserves.
func newMessageKey(r *record) schema.ID {
	return schema.NewID("claude-message", cmp.Or(r.UUID, r.SessionID), r.Timestamp)
}

func extractText(line []byte) string {
	var r record
	_ = r.decode(line) // a line that no longer decodes has no text to compare
	return r.Message.joinText()
}
