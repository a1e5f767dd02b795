package claude

import (
	"maps"
	"slices"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/schema"
)

// costState is the client's cumulative usage, logged when it leaves a session.
// It includes the calls that have no assistant line, such as compaction.
type costState struct {
	SessionID           string                `json:"sessionId"`
	StartTime           source.Count          `json:"startTime"`
	HasUnknownModelCost bool                  `json:"hasUnknownModelCost"`
	ModelUsage          map[string]modelTotal `json:"modelUsage"`
}

type modelTotal struct {
	Input        source.Count `json:"inputTokens"`
	CacheRead    source.Count `json:"cacheReadInputTokens"`
	CacheWrite   source.Count `json:"cacheCreationInputTokens"`
	CacheWrite5m source.Count `json:"cacheCreationEphemeral5mInputTokens"`
	CacheWrite1h source.Count `json:"cacheCreationEphemeral1hInputTokens"`
	Output       source.Count `json:"outputTokens"`
	WebSearches  source.Count `json:"webSearchRequests"`
	CostUSD      *float64     `json:"costUSD"`
}

func (p *parser) parseCostStateLine(line *jsonl.Line, out *source.Sink) error {
	var state costState
	if err := source.Decode(line.Bytes, &state); err != nil {
		return err
	}
	var snapshotTokens int64
	for _, m := range state.ModelUsage {
		snapshotTokens += m.Input.Int() + m.CacheRead.Int() + m.CacheWrite.Int() + m.Output.Int()
	}
	attribution := p.newAttribution(state.SessionID, p.Clock.Now) // the line has no timestamp
	startedAt := schema.UnixMilli(state.StartTime.Int())
	countedFrom, countedUntil := p.Clock.findCountedRange(startedAt)
	for _, model := range slices.Sorted(maps.Keys(state.ModelUsage)) {
		m := state.ModelUsage[model]
		total := &schema.ClientTotal{
			ID: schema.NewID("claude-total",
				attribution.SessionID, schema.FormatInt(state.StartTime.Int()), schema.FormatInt(snapshotTokens), model),
			Attribution: attribution, StartedAt: startedAt, CountedFrom: countedFrom, CountedUntil: countedUntil,
			SnapshotTokens: snapshotTokens, InheritsTotals: p.ParentSessionID != "" && !p.IsBranch, FirstCallAt: p.FirstCallAt,
			Model: model, InputTokens: m.Input.Int(), CacheReadTokens: m.CacheRead.Int(), OutputTokens: m.Output.Int(),
			WebSearchRequests: m.WebSearches.Int(), CostIsGuess: state.HasUnknownModelCost,
		}
		total.CacheWrite5mTokens, total.CacheWrite1hTokens, total.CacheWriteUnknownTokens = splitCacheWrites(
			m.CacheWrite, m.CacheWrite5m, m.CacheWrite1h)
		if m.CostUSD != nil {
			total.ReportedCostUSD = schema.Some(*m.CostUSD)
		}
		out.Add(total)
	}
	return nil
}
