package amp

import (
	"cmp"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

// creditsPerUSD is 100 because a credit is a US cent.
const creditsPerUSD = 100

// usage has disjoint counts. Output includes reasoning.
type usage struct {
	Timestamp  string       `json:"timestamp"`
	Model      string       `json:"model"`
	Input      source.Count `json:"inputTokens"`
	Output     source.Count `json:"outputTokens"`
	CacheWrite source.Count `json:"cacheCreationInputTokens"`
	CacheRead  source.Count `json:"cacheReadInputTokens"`
	Credits    float64      `json:"credits"`
}

type ledgerEvent struct {
	ID            string        `json:"id"`
	Timestamp     string        `json:"timestamp"`
	Model         string        `json:"model"`
	Credits       float64       `json:"credits"`
	OperationType string        `json:"operationType"`
	ToMessageID   *source.Count `json:"toMessageId"`
	Tokens        struct {
		Input  source.Count `json:"input"`
		Output source.Count `json:"output"`
	} `json:"tokens"`
}

// newKey identifies a call across threads. It requires a Timestamp, because calls can have equal counts.
func (u *usage) newKey() schema.ID {
	return schema.NewID("amp", u.Timestamp, u.Model, schema.FormatInt(u.Input.Int()), schema.FormatInt(u.Output.Int()),
		schema.FormatInt(u.CacheWrite.Int()), schema.FormatInt(u.CacheRead.Int()))
}

// toCounts takes a missing model or cost from event.
func (u *usage) toCounts(event ledgerEvent) schema.Counts {
	counts := schema.Counts{
		Model: cmp.Or(u.Model, event.Model), Provenance: schema.Reported,
		InputTokens: u.Input.Int(), CacheReadTokens: u.CacheRead.Int(), CacheWriteUnknownTokens: u.CacheWrite.Int(),
		OutputTokens: u.Output.Int(), LoggedOutput: u.Output.Int(),
		ReportedCostUSD: schema.Positive(cmp.Or(u.Credits, event.Credits) / creditsPerUSD),
	}
	// For other makers' models, the client logs the uncached prompt as cache creation.
	if counts.Model != "" && !strings.Contains(strings.ToLower(counts.Model), "claude") {
		counts.InputTokens, counts.CacheWriteUnknownTokens = counts.InputTokens+counts.CacheWriteUnknownTokens, 0
	}
	return counts
}

func (e *ledgerEvent) isInference() bool { return e.OperationType == "inference" }

// newEventKey returns the key of an inference's message, or else a key of the event's own.
func (t *thread) newEventKey(e *ledgerEvent) schema.ID {
	if e.isInference() && e.ToMessageID != nil {
		return t.newMessageKey(e.ToMessageID, 0)
	}
	return schema.NewID("amp-event", cmp.Or(e.ID, t.ID+" "+e.Timestamp))
}

func (t *thread) indexInferences() map[schema.ID]ledgerEvent {
	inferences := map[schema.ID]ledgerEvent{}
	for _, event := range t.Ledger.Events {
		if event.isInference() {
			inferences[t.newEventKey(&event)] = event
		}
	}
	return inferences
}

// addLedgerCalls adds the side calls, and the inferences whose message key is not in hasUsage.
func (t *thread) addLedgerCalls(hasUsage map[schema.ID]bool, out *source.Sink) {
	attribution := t.newAttribution()
	for _, event := range t.Ledger.Events {
		logged := usage{Input: event.Tokens.Input, Output: event.Tokens.Output}
		call := schema.UsageEvent{ID: t.newEventKey(&event), Attribution: attribution, Counts: logged.toCounts(event)}
		call.OccurredAt = cmp.Or(schema.ParseTime(event.Timestamp), attribution.OccurredAt)
		call.LoggedOutput = 0 // so that an earlier observation of the message, which has cache counts, takes precedence
		if !event.isInference() {
			call.Scope, call.AgentType = schema.ScopeAuxiliary, transcript.SanitizeName(event.OperationType)
		}
		if !hasUsage[call.ID] && (call.InputTokens+call.OutputTokens > 0 || call.ReportedCostUSD.Valid) {
			out.Add(&call)
		}
	}
}
