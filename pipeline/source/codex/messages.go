package codex

import (
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

func (p *parser) parseItem(line *jsonl.Line, at schema.Time, out *source.Sink) {
	switch r := &p.record.Payload; {
	case r.ThreadID != "" && r.ThreadID != p.Thread.ID && !p.IsInCopy: // a review also logs its items in the requesting thread
	case r.Item.Type == "UserMessage":
		p.parsePrompt(line, at, out)
	case r.Item.Type == "CommandExecution":
		p.parseCommandItem(r, at, out)
	}
}

func (p *parser) parsePrompt(line *jsonl.Line, at schema.Time, out *source.Sink) {
	text := p.record.Payload.getPromptText()
	if text == "" {
		return
	}
	// In logs without turns, a fork and its parent can allocate the same ordinal; the length distinguishes them.
	id := schema.NewID("codex-prompt", p.allocateOrdinal(&p.Ordinals.Prompts), schema.FormatInt(transcript.CountUTF16(text)))
	p.Prompts.AddPrompt(transcript.Prompt{
		ID: id, Attribution: p.newAttribution(at, p.IsInCopy), Text: text, Line: line, ExtractText: extractPromptText,
	}, out)
}

func (r *payload) getPromptText() string {
	if r.Message.IsString() {
		return r.Message.Text()
	}
	var texts []string
	for _, part := range decodeParts(r.Item.Content) {
		if part.Text.IsString() {
			texts = append(texts, part.Text.Text())
		}
	}
	return strings.Join(texts, "\n")
}

func extractPromptText(line []byte) string {
	var r record
	_ = source.Decode(line, &r) // an invalid line has no text
	return r.Payload.getPromptText()
}

// injectedPrefixes start the texts that the client sends with the user role.
var injectedPrefixes = []string{
	"<environment_context>", "<user_instructions>", "# AGENTS.md instructions", "<skill>",
	"<turn_aborted>", "<subagent_notification>", "<user_action>", "<user_shell_command>",
}

func (c contentPart) isInjected() bool {
	// A prefix has no character that JSON must escape, so a long text is rarely decoded.
	const maxPrefixBytes = 32
	text, isString := strings.CutPrefix(c.Text.JSON(), `"`)
	if !isString || strings.Contains(text[:min(len(text), maxPrefixBytes)], `\u`) {
		text = c.Text.Text()
	}
	return slices.ContainsFunc(injectedPrefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// parseMessage adds the text that the client injects. Prompts are logged as
// messages too, but only their user_message events identify them reliably.
func (p *parser) parseMessage(r *payload, at schema.Time, out *source.Sink) {
	content := decodeParts(r.Content)
	if r.Role == "assistant" {
		p.Response.HasOutput = true
		for _, part := range content {
			p.Response.OutputSizes.AddBlock(part.Text.TextBytes(), 0)
		}
		return
	}
	p.addMessageParts(r.Role, content, at, out)
	var length int64
	for _, part := range content {
		if r.Role == "user" && part.isInjected() {
			length += transcript.CountUTF16(part.Text.Text())
		}
	}
	if length > 0 {
		out.Add(&schema.Message{
			ID: schema.NewID("codex-injected", p.allocateOrdinal(&p.Ordinals.InjectedTexts)), Attribution: p.newAttribution(at, p.IsInCopy),
			Kind: schema.KindFramework, TextLength: schema.Some(length), MarkerLength: schema.Some(length),
		})
	}
}

func (p *parser) parseInterruption(r *payload, at schema.Time, out *source.Sink) {
	p.Response = response{}
	// A fork ends the last copied turn with a synthetic interruption.
	if r.Reason.Text() == "interrupted" && !p.IsInCopy {
		out.Add(&schema.Message{
			ID: schema.NewID("codex-interruption", p.Thread.ID, p.record.Timestamp), Attribution: p.newAttribution(at, false),
			Kind: schema.KindInterruption,
		})
	}
}
