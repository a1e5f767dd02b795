package subagenttax

import (
	"encoding/json"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/measure/pack"
	"github.com/tokenlake/tokenlake/pipeline/measure/request"
	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/schema"
)

// maxStoredTrialCount is the number of sizes that fit in a text column.
const maxStoredTrialCount = 100

// addMeasurement completes m with the sizes of trial, if it has any, and adds m and its dependent rows.
func (p *packReader) addMeasurement(m *schema.PrefixMeasurement, trial pack.Row, out *source.Sink) {
	m.ID = schema.NewID(Name, schema.FormatInt(int64(m.OccurredAt)), m.Harness)
	m.ManifestChanged, m.ManifestMissing = p.changedFileCount, p.missingFileCount
	if r := trial.Primary; r != nil {
		m.PrefixRequest = schema.PrefixRequest{
			CapturedAt: schema.ParseTime(r.CapturedAt), Protocol: string(r.Kind), Seq: toOptional(r.Sequence), PickRule: r.PickRule(),
			Model: r.Model, BodyBytes: toOptional(r.BodyBytes), TotalChars: toOptional(r.TotalChars), SystemChars: toOptional(r.SystemChars),
			MessagesChars: toOptional(r.MessagesChars), ToolsCount: toOptional(r.ToolsCount), ToolsChars: toOptional(r.ToolsChars),
			MCPToolsCount: toOptional(r.MCPToolsCount), MCPToolsChars: toOptional(r.MCPToolsChars), ToolListID: addTools(m, r.Tools, out),
		}
		m.Trial, m.SkippedCaptures = schema.Some(trial.Trial), schema.Some(int64(len(trial.SkippedCaptures)))
		if sizes := trial.Spread.AllChars; len(sizes) > 0 && len(sizes) <= maxStoredTrialCount {
			m.TrialChars = encodeJSON(sizes)
		}
		m.BreakdownID = addBreakdown(m, trial, out)
	}
	out.Add(m)
}

// addTools adds tools and returns the id of their list. The id covers every
// name and size, so the tools of an edited pack never mix with the original's.
func addTools(m *schema.PrefixMeasurement, tools []request.Tool, out *source.Sink) string {
	if len(tools) == 0 {
		return ""
	}
	keyParts := []string{"prefix-tools", m.ID.String()}
	for _, tool := range tools {
		keyParts = append(keyParts, tool.Name, schema.FormatInt(max(tool.Chars, 0)))
	}
	listID := schema.NewID(keyParts...).String()
	for index, tool := range tools {
		out.Add(&schema.PrefixTool{
			ID:         schema.NewID("prefix-tool", listID, schema.FormatInt(int64(index))),
			OccurredAt: m.OccurredAt, ToolListID: listID, ToolName: tool.Name, Chars: max(tool.Chars, 0),
		})
	}
	return listID
}

// addBreakdown adds the parts, subagents and deferred tools of trial, and returns
// the id that they share. Like the id of a tool list, it covers their content.
func addBreakdown(m *schema.PrefixMeasurement, trial pack.Row, out *source.Sink) string {
	if len(trial.Primary.Components) == 0 {
		return ""
	}
	id := schema.NewID("prefix-breakdown", m.ID.String(), encodeJSON(trial.Primary), encodeJSON(trial.Subagents)).String()
	breakdown := schema.PrefixBreakdown{OccurredAt: m.OccurredAt, BreakdownID: id}
	addParts := func(agentType string, parts []request.Part) {
		for index, part := range parts {
			out.Add(&schema.PrefixPart{
				ID: schema.NewID("prefix-part", id, agentType, schema.FormatInt(int64(index))), PrefixBreakdown: breakdown,
				AgentType: agentType, Component: string(part.Component), Name: part.Name, Chars: max(part.Chars, 0),
			})
		}
	}
	addParts("", trial.Primary.Components)
	for _, tool := range trial.Primary.DeferredTools {
		out.Add(&schema.PrefixDeferredTool{
			ID: schema.NewID("prefix-deferred-tool", id, tool.Name), PrefixBreakdown: breakdown,
			ToolName: tool.Name, SchemaChars: toOptional(tool.SchemaChars),
		})
	}
	for _, subagent := range trial.Subagents {
		if r := subagent.Primary; r != nil && subagent.AgentType != "" {
			addParts(subagent.AgentType, r.Components)
			out.Add(&schema.PrefixSubagent{
				ID: schema.NewID("prefix-subagent", id, subagent.AgentType), PrefixBreakdown: breakdown,
				AgentType: subagent.AgentType, Model: r.Model, TotalChars: toOptional(r.TotalChars),
				SystemChars: toOptional(r.SystemChars), ToolsCount: toOptional(r.ToolsCount), ToolsChars: toOptional(r.ToolsChars),
			})
		}
	}
	return id
}

// normalizeStatus removes the client's output, which can follow a status.
func normalizeStatus(text string) string {
	for _, status := range []string{
		pack.StatusOK, pack.StatusNotInstalled, pack.StatusUnmeasurable, pack.StatusRefused, pack.StatusNoCapture, pack.StatusSpawnFailed,
	} {
		if strings.HasPrefix(text, status) {
			return status
		}
	}
	return "other"
}

func toOptional(count *int64) schema.Opt[int64] {
	if count == nil {
		return schema.Opt[int64]{}
	}
	return schema.Some(max(*count, 0))
}

func encodeJSON(value any) string {
	encoded, _ := json.Marshal(value) // the values hold only strings and integers
	return string(encoded)
}
