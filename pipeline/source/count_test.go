package source_test

import (
	"errors"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
)

type embeddedCounts struct {
	Input source.Count `json:"input"`
}

type nestedCounts struct {
	embeddedCounts
	Output *source.Count             `json:"output,omitempty"`
	Passes []embeddedCounts          `json:"passes"`
	Models map[string]embeddedCounts `json:"models"`
	ID     string                    `json:"id"`
	Raw    source.Raw                `json:"raw"`
}

func TestDecodeAcceptsNumericStringsAsCounts(t *testing.T) {
	const original = `{"input": "12","output":"1.5e1","passes":[{"input":1},{"input":"2"}],"models":{"m":{"input":"3"}},"id":"4","raw":{"input":"5"}}`
	line := []byte(original)
	var record nestedCounts
	if err := source.Decode(line, &record); err != nil {
		t.Fatal(err)
	}
	sourcetest.AssertEqual(t, []source.Count{12, 15, 1, 2, 3},
		[]source.Count{record.Input, *record.Output, record.Passes[0].Input, record.Passes[1].Input, record.Models["m"].Input})
	sourcetest.AssertEqual(t, []string{"4", `{"input":"5"}`, original}, []string{record.ID, string(record.Raw), string(line)})
}

func TestDecodeReportsNonNumericStringAsMismatch(t *testing.T) {
	for _, value := range []string{`""`, `"many"`, `"1,000"`, `"NaN"`, `"1e"`, `"null"`} {
		var record nestedCounts
		err := source.Decode([]byte(`{"passes":[{"input":`+value+`}],"input":"7"}`), &record)
		if !errors.Is(err, source.ErrMismatch) || record.Input != 7 {
			t.Errorf("%s: error %v, input %v", value, err, record.Input)
		}
	}
}
