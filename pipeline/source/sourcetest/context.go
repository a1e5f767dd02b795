package sourcetest

import (
	"fmt"
	"slices"

	"github.com/tokenlake/tokenlake/schema"
)

// FormatContextParts returns "component/name/kind/server bytes images" for each context part, sorted.
func FormatContextParts(rows *Rows) []string {
	var parts []string
	for _, p := range ListRecords[schema.ContextPart](rows) {
		parts = append(parts, fmt.Sprintf("%s/%s/%s/%s %d %d", p.Component, p.Name, p.Kind, p.MCPServer, p.SizeBytes, p.ImageCount.Value))
	}
	slices.Sort(parts)
	return parts
}
