package codex

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

// parser implements jsonl.Parser for one rollout.
type parser struct {
	Thread            thread
	HasSessionMeta    bool        `json:",omitempty"`
	StartedAt, LastAt schema.Time `json:",omitempty"`

	// A fork starts with a copy of its parent's lines, whose end is not marked.
	IsInCopy, HasCopyEnded bool `json:",omitempty"`

	TurnID    string   `json:",omitempty"`
	LineageID string   `json:",omitempty"` // replaces TurnID in logs without turns; equal in copies
	Ordinals  ordinals `json:",omitzero"`

	Model, Provider, ServiceTier, Effort string `json:",omitempty"`
	HasTurnContext                       bool   `json:",omitempty"`
	NeedsBaseModel                       bool   `json:",omitempty"` // a call used the model of Thread.Base

	Counts       countDeduplicator        `json:",omitzero"`
	Response     response                 `json:",omitzero"`
	LastCall     lastCall                 `json:",omitzero"`
	Prompts      transcript.PromptTracker `json:",omitzero"`
	PendingCalls []pendingCall            `json:",omitempty"`

	rootThreadID string // from the ancestors' files
	record       record
}

// ordinals numbers the records of a turn that have no id.
type ordinals struct {
	Prompts, InjectedTexts, ContextMessages, Compactions, ToolCalls int64 `json:",omitempty"`
}

func (p *parser) Parse(line *jsonl.Line, out *source.Sink) error {
	if p.Counts.needsFullRead {
		return nil
	}
	p.record = record{}
	err := source.DecodeStrict(line.Bytes, &p.record)
	if errors.Is(err, source.ErrMismatch) {
		err = p.decodeNumericStrings(line, out)
	}
	if errors.Is(err, source.ErrMalformed) {
		return err
	}
	r, at := &p.record.Payload, schema.ParseTime(p.record.Timestamp)
	p.advanceClock(at)
	switch p.record.getType() {
	case "session_meta":
		return p.parseSessionMeta(line, at, out)
	case "task_started", "turn_started":
		p.startTurn(r.TurnID)
	case "turn_context":
		p.startTurn(r.TurnID)
		p.HasTurnContext = p.HasTurnContext || r.Model != ""
		source.CopyIfChanged(&p.Model, cmp.Or(r.Model, p.Model))
		source.CopyIfChanged(&p.Effort, r.Effort.Text())
		source.CopyIfChanged(&p.Thread.Project, cmp.Or(p.Thread.Project, r.Cwd))
	case "world_state":
		if !p.HasTurnContext {
			source.CopyIfChanged(&p.Model, cmp.Or(decodeStringField(r.WorldState, "model"), p.Model))
		}
		return nil
	case "thread_settings_applied":
		p.parseSettings(r)
	case "token_usage_record":
		p.parseUsageRecord(r, at, out)
	case "token_count":
		p.parseTokenCount(r, at, out)
		p.parseRateLimits(r.RateLimits, at, out)
	case "raw_response_completed":
		p.parseApproval(r, at, out)
	case "reasoning":
		p.Response.addReasoning(r)
	case "compacted":
		p.parseCompaction(r, at, out)
	case "message":
		p.parseMessage(r, at, out)
	case "user_message":
		p.parsePrompt(line, at, out)
	case "turn_aborted":
		p.parseInterruption(r, at, out)
	case "item_completed":
		p.parseItem(line, at, out)
	case "function_call", "custom_tool_call", "local_shell_call":
		p.parseToolCall(r, at, out)
	case "function_call_output", "custom_tool_call_output":
		p.parseToolOutput(r, at, out)
	case "web_search_call":
		p.parseWebSearch(r, at, out)
	default:
		return nil // not err: other record types reuse field names with other JSON types
	}
	return err
}

// decodeNumericStrings decodes line again, accepting counts that are strings.
// Parser version 2 read such counts as 0, so the key that it derived is retracted.
func (p *parser) decodeNumericStrings(line *jsonl.Line, out *source.Sink) error {
	deriveKey := func() schema.ID {
		r := &p.record.Payload
		if p.record.getType() == "token_count" {
			return p.newCountKey(r.Info.Total.toTokenCounts(), cmp.Or(r.Info.Last, &r.Info.Total).toTokenCounts())
		}
		return p.newResponseKey(r.ResponseID, r.TurnID, r.Usage.toTokenCounts())
	}
	strictKey := deriveKey()
	p.record = record{}
	err := source.Decode(line.Bytes, &p.record)
	if deriveKey() != strictKey {
		out.Add(schema.NewRetraction(schema.UsageEvents, strictKey, schema.ParseTime(p.record.Timestamp)))
	}
	return err
}

// advanceClock records a line's timestamp. A copy is written at once, so a time gap ends it.
func (p *parser) advanceClock(at schema.Time) {
	const maxGapInCopy = schema.Time(time.Second / time.Microsecond)
	if !at.IsInValidRange() {
		return
	}
	if p.LastAt != 0 && at-p.LastAt > maxGapInCopy {
		p.endCopy()
	}
	p.StartedAt, p.LastAt = cmp.Or(p.StartedAt, at), max(p.LastAt, at)
}

func (p *parser) endCopy() { p.IsInCopy, p.HasCopyEnded = false, true }

func (p *parser) parseSessionMeta(line *jsonl.Line, at schema.Time, out *source.Sink) error {
	meta, err := decodeSessionMeta(line.Bytes)
	switch {
	case meta.ID == "":
	case !p.HasSessionMeta:
		p.HasSessionMeta, p.Thread, p.Provider = true, newThread(meta), meta.Provider
		p.LineageID = cmp.Or(meta.ForkedFromID, meta.ID) // migration drops the parent's copied session_meta
		if p.rootThreadID != "" {
			p.Thread.SessionID, p.Thread.NeedsRoot = p.rootThreadID, false
		}
		p.addSystemPrompt(meta, at, out)
		if remote := schema.NormalizeRemote(meta.Git.RemoteURL); remote != "" && meta.Cwd != "" {
			out.Add(schema.NewDirectory(Name, meta.Cwd, "", remote, p.StartedAt))
		}
	case meta.ID != p.Thread.ID:
		p.LineageID, p.IsInCopy = meta.ID, !p.HasCopyEnded
		p.Thread.ForkedFromID = cmp.Or(p.Thread.ForkedFromID, meta.ID)
	}
	return err
}

func (p *parser) startTurn(id string) {
	// Migration assigns the ids "rollout-N" in logs without turns, which must not change their keys.
	if id == "" || id == p.TurnID || strings.HasPrefix(id, "rollout-") {
		return
	}
	p.TurnID, p.Ordinals, p.Response = strings.Clone(id), ordinals{}, response{}
	switch turnAt, threadAt := parseUUIDTimestamp(id), parseUUIDTimestamp(p.Thread.ID); {
	case turnAt == 0 || threadAt == 0:
	case turnAt >= threadAt:
		p.endCopy()
	case p.Thread.ForkedFromID != "" && p.Thread.Base.RolloutID == "":
		p.IsInCopy = !p.HasCopyEnded
	}
}

// parseSettings uses the announced model only in a thread without history, because
// after a model switch the previous model can still compact the context.
func (p *parser) parseSettings(r *payload) {
	source.CopyIfChanged(&p.ServiceTier, r.Settings.ServiceTier)
	if r.ThreadID == p.Thread.ID || !p.IsInCopy {
		source.CopyIfChanged(&p.Provider, cmp.Or(r.Settings.Provider, p.Provider))
	}
	if p.Model == "" && p.Thread.Base.RolloutID == "" && p.Thread.ForkedFromID == "" {
		source.CopyIfChanged(&p.Model, r.Settings.Model)
	}
}

func (p *parser) newAttribution(at schema.Time, isCopy bool) schema.Attribution {
	t := &p.Thread
	attribution := schema.Attribution{
		OccurredAt: at, SessionID: t.SessionID, Scope: schema.ScopeMain, IsCopy: isCopy,
		Project: t.Project, GitBranch: t.GitBranch, ClientVersion: t.ClientVersion, LogStartedAt: p.StartedAt,
	}
	switch isAgent := t.Scope != schema.ScopeMain; {
	case isAgent && !isCopy:
		attribution.Scope, attribution.AgentID, attribution.AgentType = t.Scope, t.ID, t.AgentType
	case !isAgent && isCopy:
		attribution.SessionID = cmp.Or(t.ForkedFromID, t.SessionID)
	case !isAgent:
		attribution.ParentSessionID = t.ForkedFromID
	}
	return attribution
}

func (p *parser) getLabels() schema.Labels {
	return schema.Labels{Effort: p.Effort, Entrypoint: p.Thread.Entrypoint}
}

// allocateOrdinal increments counter and returns a key component that is equal in copies and
// migrated files: the turn, or in logs without turns the cumulative usage, and the counter.
func (p *parser) allocateOrdinal(counter *int64) string {
	*counter++
	if p.TurnID != "" {
		return p.TurnID + " " + schema.FormatInt(*counter)
	}
	return p.LineageID + " " + p.Counts.Total.String() + " " + schema.FormatInt(*counter)
}
