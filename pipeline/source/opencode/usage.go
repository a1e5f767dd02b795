package opencode

import (
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/schema"
)

type tokenCounts struct {
	Total     source.Count `json:"total"`
	Input     source.Count `json:"input"`
	Output    source.Count `json:"output"`
	Reasoning source.Count `json:"reasoning"`
	Cache     struct {
		Read  source.Count `json:"read"`
		Write source.Count `json:"write"`
	} `json:"cache"`
}

// usage is what the client logged for one call.
type usage struct {
	CostUSD float64     `json:"cost"`
	Tokens  tokenCounts `json:"tokens"`
}

// stepUsage is the usage of a step-finish part.
type stepUsage struct {
	CostUSD *float64    `json:"cost"`
	Tokens  tokenCounts `json:"tokens"`
}

// emitCalls adds the model calls of m.
func (m *message) emitCalls() {
	if len(m.steps) == 0 {
		m.emitCall(m.usage, m.thinking, m.outputSizes)
	}
	for _, step := range m.steps {
		// A message has only its last step's tokens, and in Kilo its cost includes its subagents.
		call, thinking, sizes := usage{Tokens: step.Tokens}, schema.Thinking{}, schema.OutputSizes{}
		if len(m.steps) == 1 {
			call, thinking, sizes = m.usage, m.thinking, m.outputSizes
		}
		if step.CostUSD != nil {
			call.CostUSD = *step.CostUSD
		}
		m.emitCall(call, thinking, sizes)
	}
}

func (m *message) emitCall(call usage, thinking schema.Thinking, sizes schema.OutputSizes) {
	sum := call.sum()
	if sum.countTokens() == 0 {
		return
	}
	output, reasoning := call.Tokens.Output.Int(), call.Tokens.Reasoning.Int()
	if reasoning <= output && m.outputIncludesReasoning(call.Tokens.Total.Int(), sum.countTokens()-reasoning) {
		sum.output = output
	}
	row := &schema.UsageEvent{Attribution: m.newAttribution(), Thinking: thinking, OutputSizes: sizes, Counts: schema.Counts{
		Model: m.model, Provider: m.provider, Provenance: schema.Reported,
		InputTokens: sum.input, CacheReadTokens: sum.cacheRead, CacheWriteUnknownTokens: sum.cacheWrite,
		OutputTokens: sum.output, LoggedOutput: output, ReportedCostUSD: schema.Positive(sum.costUSD),
	}}
	if reasoning > 0 || !strings.Contains(m.model, "claude") { // Claude models always report 0
		row.ReasoningTokens = schema.Some(reasoning)
	}
	if m.agent == compactionAgent {
		row.Scope, row.AgentType = schema.ScopeAuxiliary, compactionAgent
	}
	row.ID = m.disambiguateKey(schema.UsageEvents, schema.NewID(m.session.sourceName, m.formatIdentity(), m.provider, m.model,
		schema.FormatInt(sum.input), schema.FormatInt(sum.cacheRead), schema.FormatInt(sum.cacheWrite),
		schema.FormatInt(output), schema.FormatInt(reasoning)))
	m.session.out.Add(row)
	m.emittedUsage.add(sum, 1)
}

// outputIncludesReasoning reports whether the logged output count includes reasoning. In version 1
// that varies by release and provider, even within a session, so loggedTotal decides where it is present.
func (m *message) outputIncludesReasoning(loggedTotal, totalWithoutReasoning int64) bool {
	switch {
	case m.isV2:
		return false
	case loggedTotal > 0:
		return loggedTotal == totalWithoutReasoning
	default:
		return !strings.HasPrefix(m.provider, "google")
	}
}
