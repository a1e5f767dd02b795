package catalog

import (
	"encoding/json"
	"maps"
	"slices"
)

type modelsDevModel struct {
	Cost struct {
		tokenRates
		Tiers []struct {
			tokenRates
			Tier struct {
				Size float64 `json:"size"`
			} `json:"tier"`
		} `json:"tiers"`
		Over200K *tokenRates `json:"context_over_200k"`
	} `json:"cost"`
	Experimental json.RawMessage `json:"experimental"`
}

func parseModelsDevProvider(provider string, value json.RawMessage) []Entry {
	var p struct {
		Models map[string]json.RawMessage `json:"models"`
	}
	_ = json.Unmarshal(value, &p) // a value of any other type has no models
	var entries []Entry
	for _, name := range slices.Sorted(maps.Keys(p.Models)) {
		entries = append(entries, newEntry(provider, name, parseModelsDevModel(p.Models[name])))
	}
	return entries
}

func parseModelsDevModel(value json.RawMessage) rawEntry {
	var m modelsDevModel
	err := json.Unmarshal(value, &m)
	var experimental struct {
		Modes map[string]struct {
			Cost tokenRates `json:"cost"`
		} `json:"modes"`
	}
	_ = json.Unmarshal(m.Experimental, &experimental) // it can be absent or a boolean
	raw := rawEntry{base: m.Cost.tokenRates, fast: experimental.Modes["fast"].Cost, steps: map[float64]tokenRates{}, err: err}
	for _, tier := range m.Cost.Tiers {
		raw.steps[tier.Tier.Size] = tier.tokenRates
	}
	// context_over_200k is also set for other thresholds, so tiers take precedence.
	if len(raw.steps) == 0 && m.Cost.Over200K != nil {
		raw.steps[200_000] = *m.Cost.Over200K
	}
	return raw
}
