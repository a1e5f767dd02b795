package claude

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/schema"
)

// tokenCounts are the counts of a response, or of one pass within it.
type tokenCounts struct {
	Input         source.Count `json:"input_tokens"`
	CacheRead     source.Count `json:"cache_read_input_tokens"`
	CacheWrite    source.Count `json:"cache_creation_input_tokens"`
	CacheCreation struct {
		FiveMinutes source.Count `json:"ephemeral_5m_input_tokens"`
		OneHour     source.Count `json:"ephemeral_1h_input_tokens"`
	} `json:"cache_creation"`
	Output source.Count `json:"output_tokens"`
}

func (c *tokenCounts) sumPromptTokens() int64 {
	return c.Input.Int() + c.CacheRead.Int() + c.CacheWrite.Int()
}

func (c *tokenCounts) isZero() bool { return c.sumPromptTokens()+c.Output.Int() == 0 }

func (c *tokenCounts) add(other *tokenCounts) {
	c.Input += other.Input
	c.CacheRead += other.CacheRead
	c.CacheWrite += other.CacheWrite
	c.CacheCreation.FiveMinutes += other.CacheCreation.FiveMinutes
	c.CacheCreation.OneHour += other.CacheCreation.OneHour
	c.Output += other.Output
}

func (c *tokenCounts) toCounts(model string) schema.Counts {
	counts := schema.Counts{
		Model: model, Provenance: schema.Reported, InputTokens: c.Input.Int(), CacheReadTokens: c.CacheRead.Int(),
		OutputTokens: c.Output.Int(), LoggedOutput: c.Output.Int(),
	}
	counts.CacheWrite5mTokens, counts.CacheWrite1hTokens, counts.CacheWriteUnknownTokens = splitCacheWrites(
		c.CacheWrite, c.CacheCreation.FiveMinutes, c.CacheCreation.OneHour)
	return counts
}

// splitCacheWrites divides total by cache lifetime. The total is authoritative:
// the logged split can be missing, or cover only part of it.
func splitCacheWrites(total, fiveMinutes, oneHour source.Count) (write5m, write1h, unknown int64) {
	write1h = min(oneHour.Int(), total.Int())
	write5m = min(fiveMinutes.Int(), total.Int()-write1h)
	return write5m, write1h, total.Int() - write5m - write1h
}

// The types of the passes in usage.iterations.
const (
	passMessage    = "message"
	passFallback   = "fallback_message" // another model's answer after a refusal
	passAdvisor    = "advisor_message"
	passCompaction = "compaction"
	passDeclined   = "declined" // not logged: assigned to each passMessage before a passFallback
)

// pass is one model invocation within a response.
type pass struct {
	tokenCounts
	Type  string `json:"type"`
	Model string `json:"model"`
}

type usage struct {
	tokenCounts
	OutputDetails struct {
		Thinking *source.Count `json:"thinking_tokens"`
	} `json:"output_tokens_details"`
	ServerToolUse struct {
		WebSearches source.Count `json:"web_search_requests"`
	} `json:"server_tool_use"`
	ServiceTier  string `json:"service_tier"`
	Speed        string `json:"speed"`
	InferenceGeo string `json:"inference_geo"`
	// Iterations is decoded separately, because it is usually empty and its decoder is slow to compile.
	Iterations source.Raw `json:"iterations"`

	passes []pass
}

func (u *usage) decode(text []byte, decode func([]byte, any) error) error {
	err := decode(text, u)
	if errors.Is(err, source.ErrMalformed) || !u.Iterations.IsArray() || len(u.Iterations) == len("[]") {
		return err
	}
	return cmp.Or(decode(u.Iterations, &u.passes), err)
}

// sumPasses returns the sum, the number and the largest prompt of the passes with the given types.
func (u *usage) sumPasses(passTypes ...string) (sum tokenCounts, passCount, peakPromptTokens int64) {
	for i := range u.passes {
		if pass := &u.passes[i]; slices.Contains(passTypes, pass.Type) {
			sum.add(&pass.tokenCounts)
			passCount, peakPromptTokens = passCount+1, max(peakPromptTokens, pass.sumPromptTokens())
		}
	}
	return sum, passCount, peakPromptTokens
}

// countAnswer returns the counts of the attempt that produced the response.
func (u *usage) countAnswer(m *message) schema.Counts {
	answer := u.tokenCounts
	sum, passCount, peakPromptTokens := u.sumPasses(passMessage, passFallback)
	if answer.isZero() { // a fork after a compaction zeroes its copies, but not their passes
		answer = sum
	}
	if passCount > 1 { // the top-level split covers only the first pass
		answer.CacheCreation.FiveMinutes = max(answer.CacheCreation.FiveMinutes, sum.CacheCreation.FiveMinutes)
		answer.CacheCreation.OneHour = max(answer.CacheCreation.OneHour, sum.CacheCreation.OneHour)
	}
	counts := answer.toCounts(m.Model)
	if passCount > 1 {
		counts.PeakPromptTokens = schema.Some(peakPromptTokens)
	}
	counts.ServiceTier, counts.Speed, counts.InferenceRegion = u.ServiceTier, u.Speed, u.InferenceGeo
	counts.WebSearchRequests = u.ServerToolUse.WebSearches.Int()
	if thinking := u.OutputDetails.Thinking; thinking != nil {
		counts.ReasoningTokens = schema.Some(min(thinking.Int(), counts.OutputTokens))
	}
	counts.OutputIsLowerBound = isInitialOutputCount(m, counts.OutputTokens)
	if m.StopReason == "refusal" {
		counts.IsRefusal, counts.RefusalCategory = true, decodeCategory(m.StopDetails)
	}
	return counts
}

// isInitialOutputCount reports whether outputTokens looks like the small count that a
// stream starts with: the stream had not ended, or the content is too long for that count.
func isInitialOutputCount(m *message, outputTokens int64) bool {
	const maxInitialCount, maxBytesPerToken = 32, 12
	var contentBytes int
	for _, b := range m.Content {
		contentBytes += len(b.Text) + len(b.Thinking) + len(b.Signature) + len(b.Input)
	}
	return outputTokens <= maxInitialCount && (m.StopReason == "" || int64(contentBytes) > outputTokens*maxBytesPerToken)
}

// usageDecoder caches the last decoded usage, which the lines of one response usually repeat.
type usageDecoder struct {
	usage
	// releasedPromptTokens is the prompt size in the key that parser version 2 derived. That
	// version ignored numeric strings, and took declined passes for the answer of a zeroed copy.
	releasedPromptTokens int64

	text []byte // which usage aliases
	err  error
}

func (d *usageDecoder) decodeIfChanged(text source.Raw) error {
	if bytes.Equal(text, d.text) {
		return d.err
	}
	*d = usageDecoder{text: append(d.text[:0], text...)}
	if len(text) == 0 {
		return nil
	}
	d.err = d.decode(d.text, source.DecodeStrict)
	if d.releasedPromptTokens = d.sumPromptTokens(); d.isZero() {
		sum, _, _ := d.sumPasses(passMessage)
		d.releasedPromptTokens = sum.sumPromptTokens()
	}
	if errors.Is(d.err, source.ErrMismatch) {
		d.usage = usage{}
		d.err = d.decode(d.text, source.Decode)
	}
	fallbackIndex := slices.IndexFunc(d.passes, func(p pass) bool { return p.Type == passFallback })
	for i := range fallbackIndex {
		if d.passes[i].Type == passMessage {
			d.passes[i].Type = passDeclined
		}
	}
	return d.err
}
