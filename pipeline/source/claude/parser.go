package claude

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"sync"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

// parser parses one transcript. Its exported fields are saved in the checkpoint.
type parser struct {
	Clock           clock       `json:",omitzero"`
	FirstCallAt     schema.Time `json:",omitempty"` // of the session's own calls
	ParentSessionID string      `json:",omitempty"`
	IsBranch        bool        `json:",omitempty"` // created by /branch, which resets the client's totals

	// cost-state lines lack these fields, so they come from the preceding lines.
	Project       string `json:",omitempty"`
	GitBranch     string `json:",omitempty"`
	ClientVersion string `json:",omitempty"`

	Responses     responseTracker          `json:",omitzero"`
	Prompts       transcript.PromptTracker `json:",omitzero"`
	OpenToolCalls transcript.OpenToolCalls `json:",omitempty"` // only those with sequential ids
	// PendingSkill is the skill or slash command that was just invoked, whose body may follow.
	PendingSkill string `json:",omitempty"`

	path                string
	cwd                 string // from which Project was derived
	getAgentType        func() string
	getCompactionOffset func() int64

	// Reused between lines.
	record, progressRecord record
	usage                  usageDecoder
}

var precompileDecoders = source.NewDecoderPrecompiler(usage{}, costState{})

func newParser(ctx context.Context, file source.File, reusedIDs []string) *parser {
	precompileDecoders()
	return &parser{
		Responses:           responseTracker{ReusedIDs: reusedIDs},
		path:                file.Path,
		getAgentType:        sync.OnceValue(func() string { return readAgentType(file.Path) }),
		getCompactionOffset: sync.OnceValue(func() int64 { return findCompactionOffset(ctx, file) }),
	}
}

func (p *parser) Parse(line *jsonl.Line, out *source.Sink) error {
	err := p.parseLine(line, out)
	// A client that was killed in mid-line appends its next line without a newline.
	if errors.Is(err, source.ErrMalformed) {
		if index := bytes.LastIndex(line.Bytes, []byte(`{"parentUuid":`)); index > 0 {
			line.Bytes, line.Offset = line.Bytes[index:], line.Offset+int64(index)
			_ = p.parseLine(line, out) // err already reports the line
		}
	}
	return err
}

func (p *parser) parseLine(line *jsonl.Line, out *source.Sink) error {
	if isIgnoredLineType(line.Bytes) {
		return source.Decode(line.Bytes, &struct{}{})
	}
	r := &p.record
	err := r.decode(line.Bytes)
	if errors.Is(err, source.ErrMalformed) {
		return err
	}
	if r.Type == "pr-link" { // a fork or a resume can repeat it, so its timestamp does not advance the clock
		return p.parsePullRequestLine(r, line, out)
	}
	at := schema.ParseTime(r.Timestamp)
	if isCopy := r.getOriginalSessionID() != ""; !isCopy || at > p.Clock.Now {
		p.Clock.observeLine(at)
	}
	switch r.Type {
	case "assistant":
		return cmp.Or(p.parseAssistantLine(r, at, line, out), err)
	case "user":
		p.parseUserLine(r, at, line, out)
	case "progress":
		return p.parseProgressLine(r, at, out)
	case "attachment":
		p.parseHookLine(r, out)
		p.addAttachmentParts(r, at, out)
	case "system":
		p.parseSystemLine(r, at, out)
	case "cost-state":
		return p.parseCostStateLine(line, out)
	}
	return err
}

// attributeRecord returns the attribution of r, and updates the session's state from it.
func (p *parser) attributeRecord(r *record, at schema.Time) schema.Attribution {
	if r.Cwd != p.cwd && r.Cwd != "" {
		source.CopyIfChanged(&p.cwd, r.Cwd)
		p.Project = findProject(p.cwd, p.path)
	}
	source.CopyIfChanged(&p.GitBranch, r.GitBranch)
	source.CopyIfChanged(&p.ClientVersion, r.Version)
	attribution := p.newAttribution(r.SessionID, at)
	if r.IsSidechain {
		attribution.Scope, attribution.AgentID, attribution.AgentType = schema.ScopeSubagent, r.AgentID, p.getAgentType()
	}
	if originalID := r.getOriginalSessionID(); originalID != "" && originalID != attribution.SessionID {
		source.CopyIfChanged(&p.ParentSessionID, originalID)
		p.IsBranch = r.ForkedFrom.SessionID != ""
		attribution.SessionID, attribution.ParentSessionID, attribution.IsCopy = originalID, "", true
	}
	return attribution
}

// newAttribution returns the attribution of a line of the session's own main thread.
func (p *parser) newAttribution(sessionID string, at schema.Time) schema.Attribution {
	if sessionID == "" {
		sessionID = filepath.Base(trimTranscriptSuffix(p.path))
	}
	return schema.Attribution{
		OccurredAt: at, SessionID: sessionID, ParentSessionID: p.ParentSessionID, Scope: schema.ScopeMain,
		Project: p.Project, GitBranch: p.GitBranch, ClientVersion: p.ClientVersion, LogStartedAt: p.Clock.FirstLineAt,
	}
}
