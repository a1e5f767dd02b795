package sidcode

import (
	"cmp"
	"errors"
	"path/filepath"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

// event is a line of events.jsonl.
type event struct {
	Name      string `json:"event"`
	SessionID string `json:"session_id"`
	Timestamp string `json:"timestamp"`
	Cwd       string `json:"cwd"`
	Data      struct {
		request
		ProcessID string     `json:"process_session_id"`
		Version   string     `json:"app_version"`
		Prompt    source.Raw `json:"prompt"`
		ToolName  string     `json:"tool_name"`
		ToolUseID string     `json:"tool_use_id"`
		IsError   bool       `json:"is_error"`
	} `json:"data"`
}

// trajectoryParser reads one events.jsonl.
type trajectoryParser struct {
	SessionID     string                   `json:",omitempty"`
	StartedAt     schema.Time              `json:",omitempty"`
	Project       string                   `json:",omitempty"`
	ClientVersion string                   `json:",omitempty"`
	Calls         callDeduplicator         `json:",omitzero"`
	Prompts       transcript.PromptTracker `json:",omitzero"`

	path  string
	event event // reused to avoid an allocation per line
}

func newTrajectoryParser(file source.File) jsonl.Parser { return &trajectoryParser{path: file.Path} }

// findSessionID returns the session that the file at path belongs to. A resumed process has
// a new id but writes to the same directory, so the directory's name takes precedence over loggedID.
func findSessionID(path, loggedID string) string {
	if directory := filepath.Dir(path); filepath.Base(filepath.Dir(directory)) == "sessions" {
		return filepath.Base(directory)
	}
	return loggedID
}

// Parse implements jsonl.Parser.
func (p *trajectoryParser) Parse(line *jsonl.Line, out *source.Sink) error {
	e := &p.event
	*e = event{}
	err := source.Decode(line.Bytes, e)
	if errors.Is(err, source.ErrMalformed) {
		return err
	}
	occurredAt := schema.ParseTime(e.Timestamp)
	p.updateSession(e, occurredAt, out)
	attribution := schema.Attribution{
		OccurredAt: occurredAt, SessionID: p.SessionID, Scope: schema.ScopeMain,
		Project: p.Project, ClientVersion: p.ClientVersion, LogStartedAt: p.StartedAt,
	}
	switch e.Name {
	case "BilledRequest":
		if err == nil {
			p.Calls.emitBilledRequest(e, attribution, out)
		}
	case "AfterModelRaw":
		if err == nil {
			p.Calls.emitAfterModelRaw(e, attribution, out)
		}
	case "PreToolUse", "PostToolUse", "PostToolUseFailure":
		emitToolCall(e, attribution, out)
	case "UserPromptSubmit":
		p.Prompts.AddPrompt(transcript.Prompt{
			ID: p.newMessageID(e), Attribution: attribution, Text: e.Data.Prompt.Text(), Line: line, ExtractText: extractPrompt,
		}, out)
	case "PreCompact":
		out.Add(&schema.Message{ID: p.newMessageID(e), Attribution: attribution, Kind: schema.KindCompaction})
	default:
		return nil // other events use the same field names with other types
	}
	return err
}

// updateSession records the session's metadata, and emits a row for each process that runs the session.
func (p *trajectoryParser) updateSession(e *event, occurredAt schema.Time, out *source.Sink) {
	if p.SessionID == "" {
		source.CopyIfChanged(&p.SessionID, findSessionID(p.path, e.SessionID))
	}
	if p.Project == "" {
		source.CopyIfChanged(&p.Project, e.Cwd)
	}
	isFirstEvent := p.StartedAt == 0 && occurredAt.IsInValidRange()
	if isFirstEvent {
		p.StartedAt = occurredAt
	}
	if e.Name == "SessionStart" {
		p.Calls.startProcess()
		source.CopyIfChanged(&p.ClientVersion, e.Data.Version)
	} else if !isFirstEvent {
		return
	}
	processID := cmp.Or(e.Data.ProcessID, p.SessionID)
	out.Add(&schema.SessionRun{
		ID: schema.NewID("sid-code-run", processID), OccurredAt: occurredAt, LoggedSessionID: processID,
		SessionID: p.SessionID, SessionStartedAt: p.StartedAt, Project: p.Project,
	})
}

func (p *trajectoryParser) newMessageID(e *event) schema.ID {
	return schema.NewID("sid-code-message", p.SessionID, e.Name, e.Timestamp)
}

func extractPrompt(line []byte) string {
	var e event
	_ = source.Decode(line, &e) // an invalid line has no prompt to compare
	return e.Data.Prompt.Text()
}

var toolClasses = transcript.ToolClasses{
	"read": schema.ToolRead, "read_many": schema.ToolRead, "write": schema.ToolEdit, "edit": schema.ToolEdit,
	"grep": schema.ToolSearch, "glob": schema.ToolSearch, "ls": schema.ToolSearch, "bash": schema.ToolShell,
}

// emitToolCall adds a tool call's start or result. The events have neither its arguments nor its output.
func emitToolCall(e *event, attribution schema.Attribution, out *source.Sink) {
	isStart := e.Name == "PreToolUse"
	if e.Data.ToolUseID == "" && !isStart { // the result cannot be matched to its start
		return
	}
	key := schema.NewToolCallID(Name, attribution.SessionID+" "+cmp.Or(e.Data.ToolUseID, e.Timestamp+e.Data.ToolName))
	call := toolClasses.NewToolCall(key, attribution, e.Data.ToolName, nil)
	if !isStart {
		call.ResultAt, call.IsError = attribution.OccurredAt, schema.Some(e.Data.IsError || e.Name == "PostToolUseFailure")
	}
	out.Add(call)
}
