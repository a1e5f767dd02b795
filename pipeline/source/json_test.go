package source_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source"
)

// Skipped fields are not validated, so this checks what must still hold: Decode
// accepts every complete object, and rejects every truncated one.
func FuzzDecode(f *testing.F) {
	f.Add(`{"a":"x\"}\\","skipped":{"b":[1,{"c":"]}"}],"d":null},"n":12}`)
	f.Fuzz(func(t *testing.T, line string) {
		if line = strings.TrimSpace(line); !strings.HasPrefix(line, "{") || !json.Valid([]byte(line)) || len(line) > 400 {
			return
		}
		var record struct {
			A source.Raw `json:"a"`
		}
		for _, target := range []any{&record, &struct{}{}} {
			if err := source.Decode([]byte(line), target); errors.Is(err, source.ErrMalformed) {
				t.Errorf("%q was rejected", line)
			}
			for end := 1; end < len(line); end++ {
				if err := source.Decode([]byte(line[:end]), target); !errors.Is(err, source.ErrMalformed) {
					t.Errorf("truncated input %q returned %v", line[:end], err)
				}
			}
		}
	})
}
