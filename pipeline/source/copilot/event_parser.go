package copilot

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

const compactionType = "compaction"

var cliToolClasses = transcript.ToolClasses{
	"view": schema.ToolRead, "grep": schema.ToolSearch, "rg": schema.ToolSearch, "glob": schema.ToolSearch,
	"edit": schema.ToolEdit, "create": schema.ToolEdit, "apply_patch": schema.ToolEdit,
	"bash": schema.ToolShell, "powershell": schema.ToolShell,
}

// eventParser implements jsonl.Parser for the event log of one CLI session.
// A fork copies its parent's events with their ids and times.
type eventParser struct {
	SessionID                string
	ParentSessionID          string      `json:",omitempty"`
	Project, Branch, Version string      `json:",omitempty"`
	StartedAt                schema.Time `json:",omitempty"`
	// OriginalSessionID is the session that first logged the events being read, if they are copies.
	OriginalSessionID string            `json:",omitempty"`
	AgentTypes        map[string]string `json:",omitempty"` // by agent id
	IsCompacting      bool              `json:",omitempty"`
	Calls             callCounter       `json:",omitempty"`
	Run               run
	OpenCalls         transcript.OpenToolCalls `json:",omitempty"`
	Prompts           transcript.PromptTracker `json:",omitzero"`
}

func newEventParser(sessionID string) *eventParser {
	return &eventParser{SessionID: sessionID, AgentTypes: map[string]string{}, Calls: callCounter{}}
}

// decodedEvent is an event whose data has been decoded.
type decodedEvent struct {
	event
	eventData
	attribution schema.Attribution
	line        *jsonl.Line
}

func (e *decodedEvent) newKey(kind string) schema.ID {
	return schema.NewID(Name+"-"+kind, e.ID, e.Timestamp)
}

// eventHandlers has the types whose data is decoded. Other types have fields of the same names with other schemas.
var eventHandlers = map[string]func(*eventParser, *decodedEvent, *source.Sink){
	"session.start":               (*eventParser).startSession,
	"session.resume":              (*eventParser).startRun,
	"session.info":                (*eventParser).parseForkNotice,
	"session.shutdown":            (*eventParser).endRun,
	"session.usage_record":        (*eventParser).addRecordedCall,
	"model.model_call_success":    (*eventParser).addAuxiliaryCall,
	"session.compaction_start":    (*eventParser).startCompaction,
	"session.compaction_complete": (*eventParser).endCompaction,
	"subagent.started":            (*eventParser).startSubagent,
	"user.message":                (*eventParser).addPrompt,
	"assistant.message":           (*eventParser).countResponse,
	"abort":                       (*eventParser).addInterruption,
	"tool.execution_start":        (*eventParser).addToolCall,
	"tool.execution_complete":     (*eventParser).addToolResult,
}

func (p *eventParser) Parse(line *jsonl.Line, out *source.Sink) error {
	e := &decodedEvent{line: line}
	err := source.Decode(line.Bytes, &e.event)
	handle := eventHandlers[e.Type]
	if errors.Is(err, source.ErrMalformed) || handle == nil {
		return err
	}
	if len(e.Data) > 0 {
		err = cmp.Or(err, source.Decode(e.Data, &e.eventData))
	}
	at := schema.ParseTime(e.Timestamp)
	e.attribution = schema.Attribution{
		OccurredAt: at, SessionID: p.SessionID, ParentSessionID: p.ParentSessionID, Scope: schema.ScopeMain,
		Project: p.Project, GitBranch: p.Branch, ClientVersion: p.Version, IsCopy: at != 0 && at < p.StartedAt, LogStartedAt: p.StartedAt,
	}
	if e.AgentID != "" {
		e.attribution.Scope, e.attribution.AgentID, e.attribution.AgentType = schema.ScopeSubagent, e.AgentID, p.AgentTypes[e.AgentID]
	}
	handle(p, e, out)
	return err
}

func (p *eventParser) startSession(e *decodedEvent, out *source.Sink) {
	source.CopyIfChanged(&p.SessionID, cmp.Or(e.SessionID, p.SessionID))
	source.CopyIfChanged(&p.Version, e.Version)
	if e.attribution.OccurredAt.IsInValidRange() {
		p.StartedAt = e.attribution.OccurredAt
	}
	p.startRun(e, out)
}

var forkNoticePattern = regexp.MustCompile(`(?s)^Forked from .*\(([0-9a-f-]{36})\) as .*\(([0-9a-f-]{36})\)\.?$`)

// parseForkNotice reads the ids in the notice that follows the copied events of a fork.
func (p *eventParser) parseForkNotice(e *decodedEvent, _ *source.Sink) {
	if ids := forkNoticePattern.FindStringSubmatch(e.Message.Text()); e.InfoType == "fork" && ids != nil {
		p.ParentSessionID, p.OriginalSessionID = strings.Clone(ids[1]), strings.Clone(ids[2])
	}
}

func (p *eventParser) addRecordedCall(e *decodedEvent, out *source.Sink) {
	if sessionID := e.Usage.Accounting.SessionID; e.AgentID == "" && sessionID != "" { // a subagent's is no session
		source.CopyIfChanged(&p.OriginalSessionID, sessionID)
	}
	p.addCall(&e.Usage, e.attribution, out)
}

// addAuxiliaryCall adds a compaction or a side question.
func (p *eventParser) addAuxiliaryCall(e *decodedEvent, out *source.Sink) {
	e.attribution.Scope, e.attribution.AgentType = schema.ScopeAuxiliary, ""
	if p.IsCompacting {
		e.attribution.AgentType = compactionType
	}
	p.addCall(e.toAuxiliaryUsage(), e.attribution, out)
}

// addCall omits a copy whose original session is unknown, because it could not have the key of its original.
func (p *eventParser) addCall(logged *usage, attribution schema.Attribution, out *source.Sink) {
	sessionID := p.SessionID
	if attribution.IsCopy {
		sessionID = p.OriginalSessionID
	}
	if sessionID != "" && !logged.isEmpty() {
		out.Add(&schema.UsageEvent{ID: p.Calls.allocateKey(sessionID, logged), Attribution: attribution, Counts: logged.toCounts()})
	}
}

func (p *eventParser) startCompaction(*decodedEvent, *source.Sink) { p.IsCompacting = true }

func (p *eventParser) endCompaction(e *decodedEvent, out *source.Sink) {
	p.IsCompacting = false
	if e.IsSuccess {
		out.Add(&schema.Message{ID: e.newKey("message"), Attribution: e.attribution, Kind: schema.KindCompaction, ContextTokens: schema.Positive(e.ContextTokens.Int())})
	}
}

func (p *eventParser) startSubagent(e *decodedEvent, _ *source.Sink) {
	p.AgentTypes[strings.Clone(e.AgentID)] = strings.Clone(transcript.SanitizeName(e.AgentName))
}

func (p *eventParser) addPrompt(e *decodedEvent, out *source.Sink) {
	p.Prompts.AddPrompt(transcript.Prompt{
		ID: e.newKey("message"), Attribution: e.attribution, Text: e.Content.Text(), Line: e.line, ExtractText: extractPromptText,
	}, out)
}

func extractPromptText(line []byte) string {
	var e struct {
		Data eventData `json:"data"`
	}
	_ = source.Decode(line, &e) // the line has been decoded before
	return e.Data.Content.Text()
}

func (p *eventParser) addInterruption(e *decodedEvent, out *source.Sink) {
	out.Add(&schema.Message{ID: e.newKey("message"), Attribution: e.attribution, Kind: schema.KindInterruption})
}

func (p *eventParser) addToolCall(e *decodedEvent, out *source.Sink) {
	key := e.newKey("tool")
	p.OpenCalls.Add(e.ToolCallID, key)
	out.Add(cliToolClasses.NewToolCall(key, e.attribution, e.ToolName, e.Arguments))
}

func (p *eventParser) addToolResult(e *decodedEvent, out *source.Sink) {
	if key, ok := p.OpenCalls.Remove(e.ToolCallID); ok {
		isError := !e.IsSuccess || e.ShellExecution.ExitCode != 0
		out.Add(&schema.ToolCall{ID: key, ToolResult: transcript.NewToolResult(e.attribution.OccurredAt, e.Result.Content.TextBytes(), isError)})
	}
}
