package lake

import (
	"encoding/binary"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tokenlake/tokenlake/schema"
)

func TestIndexIntersectsOnlySharedKeys(t *testing.T) {
	buildIndex := func(prefixes []uint64) keyIndex {
		var rows []schema.Row
		for _, prefix := range prefixes {
			call := &schema.ToolCall{}
			binary.BigEndian.PutUint64(call.ID[:], prefix)
			rows = append(rows, schema.NewRow(call))
		}
		return newKeyIndex(rows)
	}
	rapid.Check(t, func(t *rapid.T) {
		// These prefixes have four distinct high-order parts, so they collide in the bitmap.
		prefixes := rapid.SliceOf(rapid.Map(rapid.Uint64Range(0, 40), func(n uint64) uint64 { return n%4<<62 | n }))
		stored, queried := prefixes.Draw(t, "stored"), prefixes.Draw(t, "queried")
		expected := slices.ContainsFunc(queried, func(prefix uint64) bool { return slices.Contains(stored, prefix) })
		if actual := buildIndex(stored).intersects(newKeySet(buildIndex(queried))); actual != expected {
			t.Errorf("intersects = %t, expected %t", actual, expected)
		}
	})
}
