package kimi

import (
	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/schema"
)

// cliUsage has disjoint counts. Output includes reasoning.
type cliUsage struct {
	Input      source.Count `json:"input_other"`
	CacheRead  source.Count `json:"input_cache_read"`
	CacheWrite source.Count `json:"input_cache_creation"`
	Output     source.Count `json:"output"`
}

// usage is cliUsage under Kimi Code's names.
type usage struct {
	Input      source.Count `json:"inputOther"`
	CacheRead  source.Count `json:"inputCacheRead"`
	CacheWrite source.Count `json:"inputCacheCreation"`
	Output     source.Count `json:"output"`
}

// addCall adds a call unless it has no tokens. Its key consists of identity and the counts.
func (u usage) addCall(identity, model string, attribution schema.Attribution, out *source.Sink) {
	input, cacheRead, cacheWrite, output := u.Input.Int(), u.CacheRead.Int(), u.CacheWrite.Int(), u.Output.Int()
	if input+cacheRead+cacheWrite+output == 0 {
		return
	}
	out.Add(&schema.UsageEvent{
		ID: schema.NewID("kimi", identity,
			schema.FormatInt(input), schema.FormatInt(cacheRead), schema.FormatInt(cacheWrite), schema.FormatInt(output)),
		Attribution: attribution,
		Counts: schema.Counts{
			Model: model, Provenance: schema.Reported, InputTokens: input, CacheReadTokens: cacheRead,
			CacheWriteUnknownTokens: cacheWrite, OutputTokens: output, LoggedOutput: output,
		},
	})
}
