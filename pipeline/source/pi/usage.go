package pi

import (
	"cmp"
	"context"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/schema"
)

// usage has four disjoint token counts for every provider protocol.
type usage struct {
	Input      source.Count `json:"input"`
	Output     source.Count `json:"output"`
	CacheRead  source.Count `json:"cacheRead"`
	CacheWrite source.Count `json:"cacheWrite"`
	// These subsets of CacheWrite and Output are present if the provider reports them.
	CacheWrite1h *source.Count `json:"cacheWrite1h"`
	Reasoning    *source.Count `json:"reasoning"`
	// ReasoningTokens is OpenClaw's name for Reasoning.
	ReasoningTokens *source.Count `json:"reasoningTokens"`
	Cost            struct {
		Total float64 `json:"total"`
	} `json:"cost"`
}

// tokenTotal is a comparable form of usage.
type tokenTotal [4]int64

func (u *usage) toTokenTotal() tokenTotal {
	return tokenTotal{u.Input.Int(), u.Output.Int(), u.CacheRead.Int(), u.CacheWrite.Int()}
}

func (u *usage) isEmpty() bool { return u.toTokenTotal() == tokenTotal{} }

// addUsage adds factor times the disjoint counts and the cost of other to u.
func (u *usage) addUsage(other *usage, factor source.Count) {
	u.Input += factor * other.Input
	u.Output += factor * other.Output
	u.CacheRead += factor * other.CacheRead
	u.CacheWrite += factor * other.CacheWrite
	u.Cost.Total += float64(factor) * other.Cost.Total
}

func (u *usage) toCounts() schema.Counts {
	counts := schema.Counts{
		Provenance: schema.Reported, ReportedCostUSD: schema.Positive(u.Cost.Total),
		InputTokens: u.Input.Int(), CacheReadTokens: u.CacheRead.Int(), CacheWriteUnknownTokens: u.CacheWrite.Int(),
		OutputTokens: u.Output.Int(), LoggedOutput: u.Output.Int(),
	}
	if u.CacheWrite1h != nil {
		counts.CacheWrite1hTokens = min(u.CacheWrite1h.Int(), u.CacheWrite.Int())
		counts.CacheWrite5mTokens, counts.CacheWriteUnknownTokens = u.CacheWrite.Int()-counts.CacheWrite1hTokens, 0
	}
	if reasoning := cmp.Or(u.Reasoning, u.ReasoningTokens); reasoning != nil {
		counts.ReasoningTokens = schema.Some(min(reasoning.Int(), counts.OutputTokens))
	}
	return counts
}

// newResponseKey includes the prompt size, for gateways that reuse a response id. If the
// id is missing or short enough to be a counter, it includes the time and requested model too.
func (m *message) newResponseKey(loggedAt schema.Time) schema.ID {
	const minUniqueIDLength = 16
	promptSize := schema.FormatInt(m.Usage.Input.Int() + m.Usage.CacheRead.Int() + m.Usage.CacheWrite.Int())
	if len(m.ResponseID) >= minUniqueIDLength {
		return schema.NewID(Name, m.ResponseID, promptSize)
	}
	return schema.NewID(Name, m.ResponseID, promptSize,
		schema.FormatInt(m.Usage.Output.Int()), schema.FormatInt(int64(cmp.Or(m.getTime(), loggedAt))), m.Provider, m.Model)
}

// sumSessionFiles returns the total usage of each file's messages.
func sumSessionFiles(ctx context.Context, files []source.File) (totals []tokenTotal) {
	for _, file := range files {
		var sum usageAccumulator
		jsonl.ScanRelatedFile(ctx, file, &sum)
		totals = append(totals, sum.toTokenTotal())
	}
	return totals
}

type usageAccumulator struct{ usage }

func (a *usageAccumulator) Parse(line *jsonl.Line, _ *source.Sink) error {
	var r record
	err := r.decodeLine(line.Bytes)
	a.addUsage(&r.Message.Usage, 1)
	return err
}
