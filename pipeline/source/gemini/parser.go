package gemini

import (
	"cmp"
	"errors"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

// parser implements jsonl.Parser for one log.
type parser struct {
	SessionID  string
	StartedAt  schema.Time              `json:",omitempty"`
	IsSubagent bool                     `json:",omitempty"`
	Prompts    transcript.PromptTracker `json:",omitzero"`

	project, callerID string
	agentTypes        agentTypes
	record            record
}

func (p *parser) Parse(line *jsonl.Line, out *source.Sink) error {
	r := &p.record
	*r = record{}
	err := source.Decode(line.Bytes, r)
	if errors.Is(err, source.ErrMalformed) {
		return err
	}
	if r.SessionID != "" { // a header; each resume writes another, with a later start time
		source.CopyIfChanged(&p.SessionID, r.SessionID)
		p.IsSubagent = p.IsSubagent || r.Kind == "subagent"
		if at := schema.ParseTime(r.StartTime); at.IsInValidRange() {
			p.StartedAt = min(cmp.Or(p.StartedAt, at), at)
		}
	}
	p.parseMessage(&r.message, line, false, out)
	for i := range r.Messages {
		p.parseMessage(&r.Messages[i], nil, false, out)
	}
	for i := range r.Set.Messages {
		p.parseMessage(&r.Set.Messages[i], nil, true, out)
	}
	return err
}

func (p *parser) parseMessage(m *message, line *jsonl.Line, isInSnapshot bool, out *source.Sink) {
	switch {
	case m.Type == "gemini":
		p.parseResponse(m, out)
	case m.Type == "user":
		p.parseUserMessage(m, line, isInSnapshot, out)
	case m.Type == "info" && !isInSnapshot && m.getText() == "Request cancelled.":
		out.Add(&schema.Message{ID: newMessageKey(m), Attribution: p.newAttribution(m), Kind: schema.KindInterruption})
	}
}

func (p *parser) parseUserMessage(m *message, line *jsonl.Line, isInSnapshot bool, out *source.Sink) {
	prompt := transcript.Prompt{ID: newMessageKey(m), Attribution: p.newAttribution(m), Text: m.getText(), Line: line, ExtractText: extractPromptText}
	switch text := strings.TrimSpace(prompt.Text); {
	case strings.HasPrefix(text, "<session_context>"): // its message id is the same in every session
		prompt.ID, prompt.Text, prompt.IsFramework = schema.NewID("gemini-context", p.SessionID), text, true
		p.Prompts.AddPrompt(prompt, out)
	case strings.HasPrefix(text, "<") && strings.Contains(text, "<state_snapshot>"):
		out.Add(&schema.Message{ID: prompt.ID, Attribution: prompt.Attribution, Kind: schema.KindCompaction})
	case !isInSnapshot: // each prompt has its own line, and a compaction assigns new ids to the snapshot's copies
		p.Prompts.AddPrompt(prompt, out)
	}
}

func newMessageKey(m *message) schema.ID { return schema.NewID("gemini-message", m.getKey()) }

func extractPromptText(line []byte) string {
	var m message
	_ = source.Decode(line, &m) // an invalid line has no text
	return m.getText()
}

func (p *parser) newAttribution(m *message) schema.Attribution {
	at := schema.ParseTime(m.Timestamp)
	attribution := schema.Attribution{
		OccurredAt: at, SessionID: cmp.Or(p.callerID, p.SessionID), Scope: schema.ScopeMain, Project: p.project,
		IsCopy: at != 0 && at < p.StartedAt, LogStartedAt: p.StartedAt,
	}
	if p.IsSubagent {
		attribution.Scope, attribution.AgentID, attribution.AgentType = schema.ScopeSubagent, p.SessionID, p.agentTypes[p.SessionID]
	}
	return attribution
}
