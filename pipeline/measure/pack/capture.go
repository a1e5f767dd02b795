package pack

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/measure/request"
)

// Capture is a redacted request, as stored in a pack.
type Capture struct {
	Sequence   int64             `json:"seq"`
	CapturedAt string            `json:"ts"`
	Method     string            `json:"method"`
	URL        string            `json:"url"`
	Kind       request.Kind      `json:"kind"`
	AgentType  string            `json:"agent_type,omitempty"` // set in SubagentsDirectory only
	Headers    map[string]string `json:"headers"`
	BodyBytes  int64             `json:"body_bytes"` // before redaction
	Body       json.RawMessage   `json:"body"`
}

// Measure returns the sizes of c, or nil if c is not a model call. c.Body must be valid JSON.
func (c *Capture) Measure(harness string) (*Request, error) {
	parsed, err := request.Parse(c.Kind, c.URL, c.Body)
	if parsed == nil {
		return nil, err
	}
	r := &Request{
		Kind: c.Kind, Sequence: new(c.Sequence), CapturedAt: c.CapturedAt, Model: parsed.Model, BodyBytes: new(c.BodyBytes),
		TotalChars: new(parsed.TotalChars), SystemChars: new(parsed.SystemChars), MessagesChars: new(parsed.MessagesChars),
		ToolsCount: new(int64(len(parsed.Tools))), ToolsChars: new(parsed.ToolsChars), Tools: parsed.Tools,
	}
	var deferredTools []string
	r.Components, deferredTools = parsed.Split()
	for _, name := range deferredTools {
		r.DeferredTools = append(r.DeferredTools, DeferredTool{Name: name})
	}
	if harness == "claude" { // the format defines the MCP fields for this harness only
		r.MCPToolsCount, r.MCPToolsChars = new(int64), new(int64)
		for _, tool := range r.Tools {
			if isMCPTool(tool.Name) {
				*r.MCPToolsCount++
				*r.MCPToolsChars += tool.Chars
			}
		}
	}
	return r, nil
}

func isMCPTool(name string) bool { return strings.HasPrefix(name, "mcp__") }

// HasDeferredMCPTools reports whether r lists a tool of an MCP server without its schema.
func (r *Request) HasDeferredMCPTools() bool {
	return slices.ContainsFunc(r.DeferredTools, func(tool DeferredTool) bool { return isMCPTool(tool.Name) })
}

// SetDeferredSchemaSizes takes the sizes of r's deferred tools from loaded, which has their schemas.
func (r *Request) SetDeferredSchemaSizes(loaded *Request) {
	sizes := map[string]*int64{}
	for _, tool := range loaded.Tools {
		sizes[tool.Name] = new(tool.Chars)
	}
	for index, tool := range r.DeferredTools {
		r.DeferredTools[index].SchemaChars = sizes[tool.Name]
	}
}

// PickRule names the rule by which SelectPrimary chose r.
func (r *Request) PickRule() string {
	if r.ToolsCount == nil || *r.ToolsCount == 0 {
		return "largest-body"
	}
	return "most-tools"
}

// SelectPrimary distinguishes the agent's request from title and router calls among results of
// Capture.Measure. It has the most tools or, if none has tools, the largest body. The earliest wins a tie.
func SelectPrimary(requests []*Request) *Request {
	if len(requests) == 0 {
		return nil
	}
	return slices.MinFunc(requests, func(a, b *Request) int {
		order := cmp.Compare(len(b.Tools), len(a.Tools))
		if order == 0 && len(a.Tools) == 0 {
			order = cmp.Compare(*b.BodyBytes, *a.BodyBytes)
		}
		return cmp.Or(order, cmp.Compare(*a.Sequence, *b.Sequence))
	})
}

// SelectMedian returns the lower median of trials by Primary.TotalChars, with Spread set.
// Each element describes one successful trial, and there must be at least one.
func SelectMedian(trials []Row) Row {
	sorted := slices.SortedStableFunc(slices.Values(trials), func(a, b Row) int {
		return cmp.Compare(*a.Primary.TotalChars, *b.Primary.TotalChars)
	})
	var sizes []int64
	for _, trial := range sorted {
		sizes = append(sizes, *trial.Primary.TotalChars)
	}
	median := sorted[(len(sorted)-1)/2]
	median.TrialsOK = int64(len(sizes))
	median.Spread = &Spread{MinChars: sizes[0], MaxChars: sizes[len(sizes)-1], MedianChars: *median.Primary.TotalChars, AllChars: sizes}
	return median
}
