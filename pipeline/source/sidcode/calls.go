package sidcode

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/schema"
)

// request has the fields of two events: BilledRequest, which newer clients log for
// every call, and AfterModelRaw, which all clients log for the main loop's calls.
type request struct {
	Index     source.Count  `json:"index"`
	Model     string        `json:"model"`
	Provider  string        `json:"provider"`
	Reasoning *source.Count `json:"reasoning_tokens"`

	// BilledRequest
	FetchID     string       `json:"fetch_id"`
	AgentID     string       `json:"agent_id"`
	Caller      string       `json:"caller"`
	Accounted   *bool        `json:"accounted"`
	AccountedBy string       `json:"accounted_by"`
	Input       source.Count `json:"input_tokens"`
	CacheRead   source.Count `json:"cache_read_tokens"`
	CacheWrite  source.Count `json:"cache_creation_tokens"`
	Output      source.Count `json:"output_tokens"`

	// AfterModelRaw
	Usage struct {
		Input      source.Count `json:"input_tokens"`
		CacheRead  source.Count `json:"cache_read"`
		CacheWrite source.Count `json:"cache_creation"`
		Output     source.Count `json:"output_tokens"`
	} `json:"usage"`
}

// newCall returns a call without a key, or nil if it has no tokens.
func (r *request) newCall(attribution schema.Attribution, input, cacheRead, cacheWrite, output source.Count) *schema.UsageEvent {
	call := &schema.UsageEvent{Attribution: attribution, Counts: schema.Counts{
		Model: r.Model, Provider: r.Provider, Provenance: schema.Reported, InputTokens: input.Int(),
		CacheReadTokens: cacheRead.Int(), CacheWriteUnknownTokens: cacheWrite.Int(), OutputTokens: output.Int(), LoggedOutput: output.Int(),
	}}
	// Only Anthropic's protocol excludes cached tokens from the input count.
	if isAnthropic := r.Provider == "anthropic" || r.Provider == "" && strings.HasPrefix(r.Model, "claude"); !isAnthropic {
		call.InputTokens = max(0, input.Int()-cacheRead.Int()-cacheWrite.Int())
	}
	if r.Reasoning != nil {
		call.ReasoningTokens = schema.Some(min(r.Reasoning.Int(), output.Int()))
	}
	if call.PromptTokens()+call.OutputTokens == 0 {
		return nil
	}
	return call
}

// setScope attributes a BilledRequest to a side call or a subagent, if it is not the main loop's.
func (r *request) setScope(attribution *schema.Attribution) {
	switch {
	case r.Accounted != nil && !*r.Accounted:
		attribution.Scope = schema.ScopeAuxiliary
	case r.AccountedBy == "usage-sink" || r.AgentID != "" && r.AgentID != "main":
		attribution.Scope = schema.ScopeSubagent
	default:
		return
	}
	attribution.AgentID, attribution.AgentType = r.AgentID, r.Caller
}

// callDeduplicator emits one row for a call that is logged as both events.
//
// After a process's first BilledRequest, its AfterModelRaw events are ignored. One that
// came earlier may already be in the lake, so its BilledRequest reuses its key.
// The client can restart between the two events, in which case equal sizes identify the call.
type callDeduplicator struct {
	ProcessLogsBilled bool          `json:",omitempty"`
	RawCalls          []rawCall     `json:",omitempty"` // the last AfterModelRaw events that were emitted
	UnpairedBilled    callSignature `json:",omitzero"`  // the last BilledRequest, until an AfterModelRaw follows
	// MatchedAcrossRestart is true if a BilledRequest of this process repeated a call of an earlier one.
	// Parser version 2 stored such events under their own keys, which must be retracted.
	MatchedAcrossRestart bool `json:",omitempty"`
}

type callSignature struct{ PromptTokens, OutputTokens int64 }

type rawCall struct {
	callSignature
	Key             schema.ID
	Index           int64
	FetchID         string `json:",omitempty"` // of the BilledRequest that reused Key
	PrecedesRestart bool   `json:",omitempty"`
}

// maxRawCalls can be small, because the two events of a call are nearly adjacent.
const maxRawCalls = 8

func (d *callDeduplicator) startProcess() {
	d.ProcessLogsBilled, d.MatchedAcrossRestart = false, false
	for i := range d.RawCalls {
		d.RawCalls[i].PrecedesRestart = true
	}
}

func (d *callDeduplicator) emitAfterModelRaw(e *event, attribution schema.Attribution, out *source.Sink) {
	r := &e.Data.request
	call := r.newCall(attribution, r.Usage.Input, r.Usage.CacheRead, r.Usage.CacheWrite, r.Usage.Output)
	if call == nil {
		return
	}
	signature := callSignature{call.PromptTokens(), call.OutputTokens}
	repeatsBilled := signature == d.UnpairedBilled
	d.UnpairedBilled = callSignature{}
	if d.ProcessLogsBilled {
		return
	}
	call.ID = schema.NewID("sid-code-response", call.SessionID, e.Timestamp, schema.FormatInt(r.Index.Int()))
	if repeatsBilled {
		out.Add(schema.NewRetraction(schema.UsageEvents, call.ID, call.OccurredAt))
		return
	}
	d.RawCalls = append(d.RawCalls[max(0, len(d.RawCalls)+1-maxRawCalls):], rawCall{callSignature: signature, Key: call.ID, Index: r.Index.Int()})
	out.Add(call)
}

func (d *callDeduplicator) emitBilledRequest(e *event, attribution schema.Attribution, out *source.Sink) {
	r := &e.Data.request
	r.setScope(&attribution)
	call := r.newCall(attribution, r.Input, r.CacheRead, r.CacheWrite, r.Output)
	if call == nil {
		return
	}
	fetchID := cmp.Or(r.FetchID, e.Timestamp)
	call.ID = schema.NewID(Name, call.SessionID, fetchID)
	if call.Scope == schema.ScopeMain {
		signature := callSignature{call.PromptTokens(), call.OutputTokens}
		if raw := d.findRawCall(fetchID, r.Index.Int(), signature); raw != nil {
			if d.MatchedAcrossRestart = d.MatchedAcrossRestart || raw.PrecedesRestart; d.MatchedAcrossRestart {
				out.Add(schema.NewRetraction(schema.UsageEvents, call.ID, call.OccurredAt))
			}
			source.CopyIfChanged(&raw.FetchID, fetchID)
			// After a match across a restart, an equal AfterModelRaw proves that there were two calls.
			call.ID, d.ProcessLogsBilled = raw.Key, d.ProcessLogsBilled || !raw.PrecedesRestart
		} else {
			d.UnpairedBilled, d.ProcessLogsBilled = signature, true
		}
	}
	out.Add(call)
}

// findRawCall returns the AfterModelRaw that a BilledRequest repeats, or nil.
func (d *callDeduplicator) findRawCall(fetchID string, index int64, signature callSignature) *rawCall {
	for i, raw := range slices.Backward(d.RawCalls) {
		// Within one process the index also identifies a call whose first event had a partial output count.
		isSameCall := raw.callSignature == signature || !raw.PrecedesRestart && raw.PromptTokens == signature.PromptTokens && raw.Index == index
		if raw.FetchID == fetchID || raw.FetchID == "" && isSameCall {
			return &d.RawCalls[i]
		}
	}
	return nil
}
