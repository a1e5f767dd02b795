package qwen

import (
	"cmp"
	"errors"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

var toolClasses = transcript.ToolClasses{
	"read_file": schema.ToolRead, "edit": schema.ToolEdit, "replace": schema.ToolEdit, "write_file": schema.ToolEdit,
	"grep_search": schema.ToolSearch, "search_file_content": schema.ToolSearch, "run_shell_command": schema.ToolShell,
}

// chatParser implements jsonl.Parser for a transcript or a telemetry file.
type chatParser struct {
	ParentSessionID string                   `json:",omitempty"`
	OpenCalls       transcript.OpenToolCalls `json:",omitempty"`
	Prompts         transcript.PromptTracker `json:",omitzero"`

	record record
}

func (p *chatParser) Parse(line *jsonl.Line, out *source.Sink) error {
	r := &p.record
	*r = record{}
	err := source.Decode(line.Bytes, r)
	if errors.Is(err, source.ErrMalformed) {
		return err
	}
	if r.ForkedFrom.SessionID != "" {
		source.CopyIfChanged(&p.ParentSessionID, r.ForkedFrom.SessionID)
	}
	switch eventName := r.SystemPayload.Event.Name; {
	case eventName == "qwen-code.api_response":
		p.addCall(r, out)
	case eventName == "qwen-code.tool_call":
		p.addSubagentToolCall(r, out)
	case r.Subtype == "chat_compression":
		out.Add(&schema.Message{
			ID: r.newKey("message"), Attribution: p.newAttribution(r), Kind: schema.KindCompaction,
			ContextTokens: schema.Positive(r.SystemPayload.Compression.OriginalTokens.Int()),
		})
	case r.Type == "user":
		p.Prompts.AddPrompt(transcript.Prompt{
			ID: r.newKey("message"), Attribution: p.newAttribution(r), Text: r.getText(),
			IsFramework: r.Provenance != "" && r.Provenance != "real_user" && r.AgentID == "", Line: line, ExtractText: extractPromptText,
		}, out)
	case r.Type == "assistant", r.Type == "tool_result":
		p.parseToolParts(r, out)
	case r.Type == "": // not a record, so a type mismatch is an error
	default:
		return nil // other records reuse field names with other JSON types
	}
	return err
}

// newKey includes the time, which a copy preserves, for a record without a UUID.
func (r *record) newKey(kind string) schema.ID {
	return schema.NewID("qwen", kind, cmp.Or(r.UUID, r.Timestamp))
}

// newAttribution assigns a copy to the session that it came from, because that session's run totals include it.
func (p *chatParser) newAttribution(r *record) schema.Attribution {
	attribution := schema.Attribution{
		OccurredAt: schema.ParseTime(r.Timestamp), SessionID: r.SessionID, ParentSessionID: p.ParentSessionID, Scope: schema.ScopeMain,
		Project: r.Cwd, GitBranch: r.GitBranch, ClientVersion: r.Version,
	}
	if r.ForkedFrom.SessionID != "" {
		attribution.SessionID, attribution.ParentSessionID, attribution.IsCopy = r.ForkedFrom.SessionID, "", true
	}
	e := &r.SystemPayload.Event
	if agentID := cmp.Or(r.AgentID, e.findSubagentID()); agentID != "" {
		attribution.Scope, attribution.AgentID, attribution.AgentType = schema.ScopeSubagent, agentID, cmp.Or(r.AgentName, e.SubagentName)
	}
	if strings.HasPrefix(e.PromptID, "compress-") {
		attribution.Scope, attribution.AgentType = schema.ScopeAuxiliary, "compaction"
	}
	return attribution
}

func (p *chatParser) addCall(r *record, out *source.Sink) {
	e := &r.SystemPayload.Event
	call := &schema.UsageEvent{
		ID: r.newKey("call"), Attribution: p.newAttribution(r),
		Counts: convertCounts(e.PromptTokens, e.CachedTokens, e.OutputTokens, e.TotalTokens),
	}
	call.Model, call.ReasoningTokens = e.Model, e.ThoughtsTokens.Opt()
	call.ReasoningTokens.Value = min(call.ReasoningTokens.Value, call.OutputTokens)
	if call.PromptTokens()+call.OutputTokens > 0 {
		out.Add(call)
	}
}

// addSubagentToolCall adds a tool call that only telemetry has. The clients that
// log a call id also write the subagent's transcript, which has the call.
func (p *chatParser) addSubagentToolCall(r *record, out *source.Sink) {
	e, attribution := &r.SystemPayload.Event, p.newAttribution(r)
	if e.CallID != "" || attribution.Scope != schema.ScopeSubagent {
		return
	}
	result := schema.ToolResult{ResultAt: attribution.OccurredAt, ResultBytes: e.ContentLength.Opt(), IsError: schema.Some(e.Status != "success")}
	attribution.OccurredAt = max(0, attribution.OccurredAt-schema.UnixMilli(e.DurationMs.Int()))
	call := toolClasses.NewToolCall(r.newKey("tool"), attribution, e.FunctionName, e.Arguments)
	call.ToolResult = result
	out.Add(call)
}

func (p *chatParser) parseToolParts(r *record, out *source.Sink) {
	attribution := p.newAttribution(r)
	for i, part := range r.Message.Parts {
		if call := part.Call; call != nil {
			key := r.newKey("tool " + schema.FormatInt(int64(i)))
			name, arguments := unwrapDeferredTool(call.Name, call.Arguments)
			p.OpenCalls.Add(call.ID, key)
			out.Add(toolClasses.NewToolCall(key, attribution, name, arguments))
		}
		if result := part.Result; result != nil {
			textBytes := result.Response.Output.TextBytes() + result.Response.Error.TextBytes()
			isError := result.Response.Error.IsString() || r.hasFailed()
			p.OpenCalls.AddResult(result.ID, transcript.NewToolResult(attribution.OccurredAt, textBytes, isError), out)
		}
	}
}

func unwrapDeferredTool(name string, arguments source.Raw) (string, source.Raw) {
	var deferred struct {
		Name      string     `json:"name"`
		Arguments source.Raw `json:"arguments"`
	}
	if name == "tool_call" && source.Decode(arguments, &deferred) == nil && deferred.Name != "" {
		return deferred.Name, deferred.Arguments
	}
	return name, arguments
}
