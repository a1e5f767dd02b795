// Package catalog converts a public price catalogue, that of LiteLLM or of models.dev,
// into rows for the user's prices file.
package catalog

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// Catalog holds current prices. Neither format has a price history.
type Catalog struct {
	Format  string
	Entries []Entry
}

var formats = []struct {
	name         string
	parseEntries func(key string, value json.RawMessage) []Entry
}{{"models.dev", parseModelsDevProvider}, {"litellm", parseLiteLLMModel}}

// Parse reads a catalogue in either format. An invalid entry does not affect the others.
func Parse(fileName string, data []byte) (*Catalog, error) {
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	var values map[string]json.RawMessage
	if syntaxErr, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, &values)); ok {
		line := 1 + bytes.Count(data[:min(syntaxErr.Offset, int64(len(data)))], []byte("\n"))
		return nil, fmt.Errorf("%s:%d: not valid JSON: %w", fileName, line, syntaxErr)
	}
	for _, format := range formats {
		c := &Catalog{Format: format.name}
		for _, key := range slices.Sorted(maps.Keys(values)) {
			c.Entries = append(c.Entries, format.parseEntries(key, values[key])...)
		}
		if len(c.Entries) > 0 {
			return c, nil
		}
	}
	return nil, fmt.Errorf("%s contains no prices: expected LiteLLM's model_prices_and_context_window.json or the api.json of models.dev", fileName)
}
