package pi

import (
	"cmp"
	"errors"
	"slices"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

// Parser implements jsonl.Parser for the entries of one session.
type Parser struct {
	SessionID                string
	ParentSessionID, Project string      `json:",omitempty"`
	StartedAt                schema.Time `json:",omitempty"`
	Provider, Model          string      `json:",omitempty"` // currently selected
	Thread                   thread      `json:",omitzero"`

	callerID           string // the session that started this one as a subagent
	listSubagentTotals func() []tokenTotal
	record             record
}

// NewParser returns the parser of a session in dialect. callerID is "" unless the session is
// a subagent's. It is then the top-level session, or sessionID if that is unknown.
func NewParser(dialect *Dialect, sessionID, callerID string) *Parser {
	return &Parser{
		SessionID: sessionID, Thread: thread{dialect: dialect}, callerID: callerID,
		listSubagentTotals: func() []tokenTotal { return nil },
	}
}

// GetLastPromptOffset returns the Offset of the line that had the user's latest prompt, or 0.
func (p *Parser) GetLastPromptOffset() int64 { return p.Thread.Prompts.Offset }

// Parse implements jsonl.Parser.
func (p *Parser) Parse(line *jsonl.Line, out *source.Sink) error {
	r := &p.record
	err := r.decodeLine(line.Bytes)
	if errors.Is(err, source.ErrMalformed) {
		return err
	}
	attribution := p.newAttribution(cmp.Or(schema.ParseTime(r.Timestamp), r.Message.getTime()))
	if r.strict != nil {
		retractStrictKeys(r, attribution.OccurredAt, out)
	}
	switch r.Type {
	case "session":
		source.CopyIfChanged(&p.SessionID, cmp.Or(r.ID, p.SessionID))
		source.CopyIfChanged(&p.ParentSessionID, p.Thread.dialect.ParseParentSession(r.ParentSession))
		source.CopyIfChanged(&p.Project, r.Cwd)
		if attribution.OccurredAt.IsInValidRange() {
			p.StartedAt = attribution.OccurredAt
		}
	case "model_change":
		source.CopyIfChanged(&p.Provider, r.Provider)
		source.CopyIfChanged(&p.Model, r.ModelID)
	case "message":
		r.Message.entryID = r.ID
		embedded := p.Thread.parseMessage(&r.Message, attribution, line, out)
		if r.Message.Role == "toolResult" {
			p.addToolUsage(&r.Message, embedded, attribution, out)
		}
	case "usage":
		p.parseUsageEntry(r, attribution, out)
	case "compaction":
		addMessage(&schema.Message{Kind: schema.KindCompaction, ContextTokens: schema.Positive(r.TokensBefore.Int())}, 0, attribution, out)
		p.addSummaryCall(r, attribution, out)
	case "branch_summary":
		addMessage(transcript.DescribeFrameworkText(r.Summary.Text()), 0, attribution, out)
		p.addSummaryCall(r, attribution, out)
	}
	return err
}

// retractStrictKeys retracts the keys that parser version 2 derived for r, because it read numeric strings as 0.
func retractStrictKeys(r *record, at schema.Time, out *source.Sink) {
	strictKey := r.strict.toCall().newResponseKey(at)
	if strictKey == r.toCall().newResponseKey(at) {
		return
	}
	out.Add(schema.NewRetraction(schema.UsageEvents, strictKey, at))
	for i, b := range r.Message.Content {
		if b.Type == "toolCall" {
			out.Add(schema.NewRetraction(schema.ToolCalls, newToolCallKey(strictKey, i), at))
		}
	}
}

func (p *Parser) newAttribution(at schema.Time) schema.Attribution {
	attribution := schema.Attribution{
		OccurredAt: at, SessionID: p.SessionID, ParentSessionID: p.ParentSessionID, Scope: schema.ScopeMain, Project: p.Project,
		IsCopy: at != 0 && at < p.StartedAt, LogStartedAt: p.StartedAt,
	}
	if p.callerID != "" {
		attribution.SessionID, attribution.ParentSessionID = p.callerID, ""
		attribution.Scope, attribution.AgentID = schema.ScopeSubagent, p.SessionID
	}
	if p.callerID != "" && p.callerID == p.SessionID {
		attribution.LogStartedAt = 0 // so that an observation that names the caller takes precedence
	}
	return attribution
}

// addSummaryCall adds the usage of a summary. pi uses the selected model; an extension's model is unknown.
func (p *Parser) addSummaryCall(r *record, attribution schema.Attribution, out *source.Sink) {
	if r.Usage.isEmpty() {
		return
	}
	attribution.Scope, attribution.AgentType = schema.ScopeAuxiliary, r.Type
	event := &schema.UsageEvent{ID: r.toCall().newResponseKey(attribution.OccurredAt), Attribution: attribution, Counts: r.Usage.toCounts()}
	if !r.IsFromExtension {
		event.Provider, event.Model = p.Provider, p.Model
	}
	out.Add(event)
}

// parseUsageEntry adds usage that has no message, such as a cache refresh.
func (p *Parser) parseUsageEntry(r *record, attribution schema.Attribution, out *source.Sink) {
	attribution.Scope, attribution.AgentType = schema.ScopeAuxiliary, transcript.SanitizeToolName(r.Kind.Text())
	if attribution.AgentType == "subagent" {
		attribution.Scope, attribution.AgentID = schema.ScopeSubagent, r.ID
	}
	event := &schema.UsageEvent{Attribution: attribution, Counts: r.Usage.toCounts()}
	event.Provider, event.Model = r.Provider, r.Model.Text()
	if attribution.AgentType != "cache_warm" { // one request; extensions define the other kinds
		event.IsSum = schema.Some(true)
	}
	p.addStandaloneUsage(r.ID, &r.Usage, event, out)
}

// addToolUsage adds the usage of a tool result, less that of the subagent responses embedded in it.
func (p *Parser) addToolUsage(result *message, embedded usage, attribution schema.Attribution, out *source.Sink) {
	remainder := result.Usage
	remainder.addUsage(&embedded, -1)
	if remainder.isEmpty() && !embedded.isEmpty() {
		return // a remaining cost is a rounding error
	}
	attribution.Scope, attribution.AgentType = schema.ScopeAuxiliary, "tool"
	event := &schema.UsageEvent{Attribution: attribution, Counts: remainder.toCounts()}
	event.IsSum = schema.Some(true)
	p.addStandaloneUsage(result.ToolCallID, &remainder, event, out)
}

// addStandaloneUsage adds an event without a response id, keyed by id and by its time, which forks preserve.
// Usage that equals the total of a subagent's session file is a duplicate. It is retracted rather than
// skipped, because forks copy it, and because the file can be ingested later or deleted.
func (p *Parser) addStandaloneUsage(id string, logged *usage, event *schema.UsageEvent, out *source.Sink) {
	if logged.isEmpty() && !event.ReportedCostUSD.Valid {
		return
	}
	event.ID = schema.NewID("pi-usage", id, schema.FormatInt(int64(event.OccurredAt)))
	if !logged.isEmpty() && slices.Contains(p.listSubagentTotals(), logged.toTokenTotal()) {
		out.Add(schema.NewRetraction(schema.UsageEvents, event.ID, event.OccurredAt))
	} else {
		out.Add(event)
	}
}
