package catalog

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
)

// liteLLMRates are in USD per token.
type liteLLMRates struct {
	Input        float64 `json:"input_cost_per_token"`
	Output       float64 `json:"output_cost_per_token"`
	CacheRead    float64 `json:"cache_read_input_token_cost"`
	CacheWrite   float64 `json:"cache_creation_input_token_cost"`
	CacheWrite1h float64 `json:"cache_creation_input_token_cost_above_1hr"`
}

func (r liteLLMRates) toPerMillion() tokenRates {
	return tokenRates{r.Input * 1e6, r.Output * 1e6, r.CacheRead * 1e6, r.CacheWrite * 1e6, r.CacheWrite1h * 1e6}
}

type liteLLMModel struct {
	Provider string `json:"litellm_provider"`
	Mode     string `json:"mode"`
	liteLLMRates
	FastInput   float64 `json:"input_cost_per_token_priority"`
	FastOutput  float64 `json:"output_cost_per_token_priority"`
	Multipliers struct {
		Fast float64 `json:"fast"`
	} `json:"provider_specific_entry"`
	Tiers []struct {
		liteLLMRates
		Range [2]float64 `json:"range"`
	} `json:"tiered_pricing"`
}

func parseLiteLLMModel(key string, value json.RawMessage) []Entry {
	var m liteLLMModel
	err := json.Unmarshal(value, &m)
	if m.Provider == "" || m.Mode != "chat" && m.Mode != "responses" {
		return nil
	}
	raw := rawEntry{
		base: m.toPerMillion(), steps: parseLiteLLMSteps(value, m.liteLLMRates), err: err,
		fast: liteLLMRates{Input: m.FastInput, Output: m.FastOutput}.toPerMillion(), fastMultiplier: m.Multipliers.Fast,
	}
	for _, tier := range m.Tiers {
		if tier.Range[0] == 0 {
			raw.base = tier.toPerMillion()
		} else {
			raw.steps[tier.Range[0]] = tier.toPerMillion()
		}
	}
	return []Entry{newEntry(m.Provider, strings.TrimPrefix(key, m.Provider+"/"), raw)}
}

var stepKeyPattern = regexp.MustCompile(`^(?:input|output)_cost_per_token(_above_([0-9]+)k_tokens)$`)

// parseLiteLLMSteps reads the long-context rates whose threshold is part of their key.
// An input or output rate without such a key remains at base.
func parseLiteLLMSteps(value json.RawMessage, base liteLLMRates) map[float64]tokenRates {
	var numbers map[string]float64
	_ = json.Unmarshal(value, &numbers) // fields of other types are read as 0
	steps := map[float64]tokenRates{}
	for key := range numbers {
		if groups := stepKeyPattern.FindStringSubmatch(key); groups != nil {
			suffix := groups[1]
			thousands, _ := strconv.ParseFloat(groups[2], 64)
			steps[1000*thousands] = liteLLMRates{
				Input:      cmp.Or(numbers["input_cost_per_token"+suffix], base.Input),
				Output:     cmp.Or(numbers["output_cost_per_token"+suffix], base.Output),
				CacheRead:  numbers["cache_read_input_token_cost"+suffix],
				CacheWrite: numbers["cache_creation_input_token_cost"+suffix],
			}.toPerMillion()
		}
	}
	return steps
}
