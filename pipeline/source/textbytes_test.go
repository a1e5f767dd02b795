package source_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tokenlake/tokenlake/pipeline/source"
)

func TestTextBytesEqualsDecodedLength(t *testing.T) {
	pieces := rapid.SliceOf(rapid.SampledFrom([]string{
		"a", "u", "u0041", "plain words", "é", `\n`, `\"`, `\\`, `\u001b`, `\u00e9`, `\u4e2d`, `\ud83d\ude00`,
	}))
	rapid.Check(t, func(t *rapid.T) {
		raw := source.Raw(`"` + strings.Join(pieces.Draw(t, "pieces"), "") + `"`)
		if actual, expected := raw.TextBytes(), len(raw.Text()); actual != int64(expected) {
			t.Fatalf("%s: expected %d bytes, actual %d", raw, expected, actual)
		}
	})
}
