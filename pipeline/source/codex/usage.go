package codex

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

// response accumulates the model's output since the last logged call.
type response struct {
	HasOutput      bool               `json:",omitempty"`
	WebSearchCount int64              `json:",omitempty"`
	Thinking       schema.Thinking    `json:",omitzero"`
	OutputSizes    schema.OutputSizes `json:",omitzero"`
}

func (r *response) addReasoning(p *payload) {
	var textLength int64
	signatureLength := p.EncryptedContent.TextBytes()
	for _, part := range slices.Concat(decodeParts(p.Summary), decodeParts(p.Content)) {
		if signatureLength == 0 {
			textLength += transcript.CountUTF16(part.Text.Text())
		} else { // AddBlock only tests whether a signed block has text
			textLength += part.Text.TextBytes()
		}
	}
	r.HasOutput, r.Thinking = true, cmp.Or(r.Thinking, schema.NewEmptyThinking())
	r.Thinking.AddBlock(textLength, signatureLength)
}

// lastCall is retained because only a later line identifies a call as a compaction.
type lastCall struct {
	ID         schema.ID
	ResponseID string `json:",omitempty"`
	At         schema.Time
	Line       int64
	IsCopy     bool `json:",omitempty"`

	ContextTokens, PreviousContextTokens int64 // after this call, and after the preceding call
}

// newResponseKey includes the input size, for gateways that reuse or omit response ids.
func (p *parser) newResponseKey(responseID, turnID string, counts tokenCounts) schema.ID {
	return schema.NewID(Name, cmp.Or(responseID, turnID, p.TurnID, p.LineageID), schema.FormatInt(counts[input]))
}

func (p *parser) newCountKey(total, last tokenCounts) schema.ID {
	return schema.NewID("codex-count", cmp.Or(p.TurnID, p.LineageID), total.String(), last.String())
}

func (p *parser) parseUsageRecord(r *payload, at schema.Time, out *source.Sink) {
	counts := r.Usage.toTokenCounts()
	if counts.sumTokens() == 0 {
		return
	}
	p.Counts.addRecord(counts)
	isCopy := p.IsInCopy
	if r.ThreadID != "" && p.Thread.ForkedFromID != "" {
		isCopy = r.ThreadID != p.Thread.ID
	}
	event := &schema.UsageEvent{
		ID:          p.newResponseKey(r.ResponseID, r.TurnID, counts),
		Attribution: p.newAttribution(at, isCopy), Counts: counts.toCounts(r.Usage.Reasoning != nil),
	}
	if isCopy {
		event.SessionID = cmp.Or(r.SessionID, event.SessionID)
	}
	p.addCall(event, r, out)
}

// parseApproval adds a call that reviewed an action of this thread. A reviewer with its own
// rollout logs the same response there, under the same key. Forks do not copy these records.
func (p *parser) parseApproval(r *payload, at schema.Time, out *source.Sink) {
	counts := r.ApprovalUsage.toTokenCounts()
	if r.Approval == nil || counts.sumTokens() == 0 {
		return
	}
	event := &schema.UsageEvent{
		ID:          p.newResponseKey(r.ResponseID, r.Approval.TurnID, counts),
		Attribution: p.newAttribution(at, false), Counts: counts.toCounts(r.ApprovalUsage.Reasoning != nil),
	}
	event.Scope, event.AgentType, event.Model, event.Provider = schema.ScopeAuxiliary, "guardian", r.Approval.Model, p.Provider
	event.Entrypoint = p.Thread.Entrypoint
	out.Add(event)
}

func (p *parser) parseTokenCount(r *payload, at schema.Time, out *source.Sink) {
	logged := cmp.Or(r.Info.Last, &r.Info.Total)
	total, last := r.Info.Total.toTokenCounts(), logged.toTokenCounts()
	if total.sumTokens()+last.sumTokens() == 0 {
		return // the event has only rate limits
	}
	hash := maphash.Comparable(historySeed, [2]tokenCounts{total, last})
	if r.Info.Last == nil {
		last = total.subtractTotal(p.Counts.Total)
	}
	if p.TurnID == "" && total != p.Counts.Total {
		p.Ordinals = ordinals{}
	}
	earlierKey, isInHistory := p.Counts.history[hash]
	p.Counts.history[hash] = earlierKey
	if !p.Counts.addCount(total, last, p.Response.HasOutput) || p.hasRecordsInParent() {
		return
	}
	key := p.newCountKey(total, last)
	// A resumed turn can begin by repeating any earlier token_count, before the model has produced output.
	switch {
	case p.Response.HasOutput || !isInHistory && !p.Counts.isResumed:
		p.Counts.history[hash] = key
		event := &schema.UsageEvent{ID: key, Attribution: p.newAttribution(at, p.IsInCopy), Counts: last.toCounts(logged.Reasoning != nil)}
		if r.Info.Last == nil {
			event.Provenance = schema.Derived
		}
		p.addCall(event, r, out)
	case p.Counts.isResumed:
		p.Counts.needsFullRead = true
	case key != earlierKey: // parser version 2 stored the repeat as a call
		out.Add(schema.NewRetraction(schema.UsageEvents, key, at))
	}
}

// hasRecordsInParent reports whether a token_count can repeat a call whose record is only in the
// parent's file. A paginated fork repeats the parent's last count, and a subagent copies counts without records.
func (p *parser) hasRecordsInParent() bool {
	t := &p.Thread
	return (t.Base.RolloutID != "" || p.IsInCopy && t.Scope != schema.ScopeMain) && t.hasUsageRecords()
}

func (p *parser) addCall(event *schema.UsageEvent, r *payload, out *source.Sink) {
	event.Model, event.ServiceTier, event.Labels = cmp.Or(r.Model, p.Model), p.ServiceTier, p.getLabels()
	event.WebSearchRequests, event.Thinking, event.OutputSizes = p.Response.WebSearchCount, p.Response.Thinking, p.Response.OutputSizes
	// A fork can use another provider, and a subagent's copy omits the reasoning.
	if !event.IsCopy {
		event.Provider, event.Thinking = p.Provider, cmp.Or(event.Thinking, schema.NewEmptyThinking())
	}
	p.NeedsBaseModel = p.NeedsBaseModel || event.Model == "" && p.Thread.Base.RolloutID != ""
	p.Response = response{}
	p.LastCall = lastCall{
		ID: event.ID, ResponseID: strings.Clone(r.ResponseID), At: event.OccurredAt, Line: out.Line, IsCopy: event.IsCopy,
		ContextTokens: event.PromptTokens() + event.OutputTokens, PreviousContextTokens: p.LastCall.ContextTokens,
	}
	out.Add(event)
}

// isCompaction reports whether c produced the compacted record. Older clients
// log no response id; they made a call only if they log the summary's text.
func (c *lastCall) isCompaction(compacted *payload) bool {
	if c.ResponseID != "" || compacted.CompactionResponseID != "" {
		return c.ResponseID == compacted.CompactionResponseID
	}
	return c.Line != 0 && compacted.Message.TextBytes() > 0
}

func (p *parser) parseCompaction(r *payload, at schema.Time, out *source.Sink) {
	call := p.LastCall
	replacedTokens := call.ContextTokens
	if call.isCompaction(r) {
		replacedTokens = call.PreviousContextTokens
		event := &schema.UsageEvent{ID: call.ID, Attribution: p.newAttribution(call.At, call.IsCopy), Labels: p.getLabels()}
		event.Scope, event.AgentType, event.Line = schema.ScopeAuxiliary, "compaction", schema.Some(call.Line)
		out.Add(event)
	}
	p.LastCall = lastCall{}
	out.Add(&schema.Message{
		ID: schema.NewID("codex-compaction", p.allocateOrdinal(&p.Ordinals.Compactions)), Attribution: p.newAttribution(at, p.IsInCopy),
		Kind: schema.KindCompaction, ContextTokens: schema.Positive(replacedTokens),
	})
}
