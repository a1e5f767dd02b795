package copilot

import (
	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/schema"
)

// The units in which GitHub states a charge.
const (
	creditsPerUSD   = 100
	nanoUnitsPerUSD = creditsPerUSD * 1e9
)

// usage is the usage of one call of the CLI, or of one model in its totals.
type usage struct {
	Model            string        `json:"model"`
	InputTokens      source.Count  `json:"inputTokens"` // includes both cache counts
	CacheReadTokens  source.Count  `json:"cacheReadTokens"`
	CacheWriteTokens source.Count  `json:"cacheWriteTokens"`
	OutputTokens     source.Count  `json:"outputTokens"`
	ReasoningTokens  *source.Count `json:"reasoningTokens"`
	Charge           charge        `json:"copilotUsage"`
	Accounting       struct {
		SessionID string `json:"sourceSessionId"`
	} `json:"accounting"`
}

type charge struct {
	NanoUnits float64 `json:"totalNanoAiu"`
}

func (u *usage) isEmpty() bool { return u.InputTokens.Int()+u.OutputTokens.Int() == 0 }

func (u *usage) toCounts() schema.Counts {
	counts := schema.Counts{
		Model: u.Model, Provenance: schema.Reported,
		InputTokens:     max(0, u.InputTokens.Int()-u.CacheReadTokens.Int()-u.CacheWriteTokens.Int()),
		CacheReadTokens: u.CacheReadTokens.Int(), CacheWriteUnknownTokens: u.CacheWriteTokens.Int(),
		OutputTokens: u.OutputTokens.Int(), LoggedOutput: u.OutputTokens.Int(), ReasoningTokens: u.ReasoningTokens.Opt(),
		ReportedCostUSD: schema.Positive(u.Charge.NanoUnits / nanoUnitsPerUSD),
	}
	counts.ReasoningTokens.Value = min(counts.ReasoningTokens.Value, counts.OutputTokens)
	return counts
}

// callCounter derives the keys of the CLI's calls, by counting those with the same session, model, input and output.
//
// The event log and the database record the same calls without a common id, and either can lack
// some. The key pairs them one to one, without either file being read together with the other.
type callCounter map[uint64]int64

// allocateKey returns the key of the next call with this usage in sessionID.
func (c callCounter) allocateKey(sessionID string, u *usage) schema.ID {
	signature := schema.NewID(Name, sessionID, u.Model, schema.FormatInt(u.InputTokens.Int()), schema.FormatInt(u.OutputTokens.Int()))
	c[signature.Prefix()]++
	return schema.NewID(Name, signature.String(), schema.FormatInt(c[signature.Prefix()]))
}
