package sourcetest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/schema"
)

// FormatCalls returns a sorted line per call. The counts are input/cache read/cache write/output.
func (r *Rows) FormatCalls() []string {
	return formatRecords(r, func(e *schema.UsageEvent) (schema.Attribution, []string) {
		cacheWrite := e.PromptTokens() - e.InputTokens - e.CacheReadTokens
		return e.Attribution, []string{
			e.Model, fmt.Sprintf("%d/%d/%d/%d", e.InputTokens, e.CacheReadTokens, cacheWrite, e.OutputTokens),
			formatField("reasoning", e.ReasoningTokens.Value), formatField("usd", e.ReportedCostUSD.Value), formatFlag("sum", e.IsSum.Value),
		}
	})
}

// FormatTotals is FormatCalls for client totals.
func (r *Rows) FormatTotals() []string {
	return formatRecords(r, func(t *schema.ClientTotal) (schema.Attribution, []string) {
		cacheWrite := t.CacheWrite5mTokens + t.CacheWrite1hTokens + t.CacheWriteUnknownTokens
		return t.Attribution, []string{t.Model, fmt.Sprintf("%d/%d/%d/%d", t.InputTokens, t.CacheReadTokens, cacheWrite, t.OutputTokens)}
	})
}

// FormatToolCalls returns a sorted line per tool call.
func (r *Rows) FormatToolCalls() []string {
	return formatRecords(r, func(c *schema.ToolCall) (schema.Attribution, []string) {
		size := formatFlag(fmt.Sprint("bytes=", c.ResultBytes.Value), c.ResultBytes.Valid)
		return c.Attribution, []string{c.ToolName, c.ToolClass, c.Program, size, formatFlag("failed", c.IsError.Value)}
	})
}

// FormatMessages returns a sorted line per prompt, framework text and compaction.
func (r *Rows) FormatMessages() []string {
	return formatRecords(r, func(m *schema.Message) (schema.Attribution, []string) {
		return m.Attribution, []string{m.Kind, formatFlag("repeated", m.RepeatsPrevious.Value)}
	})
}

// formatRecords starts each line with the record's second and attribution, and omits empty fields.
func formatRecords[R any, P interface {
	*R
	schema.Record
}](rows *Rows, describe func(P) (schema.Attribution, []string)) (lines []string) {
	for _, record := range ListRecords[R, P](rows) {
		a, details := describe(&record)
		fields := append([]string{
			a.OccurredAt.UTC().Format("05"), a.SessionID, a.Scope, formatField("parent", a.ParentSessionID),
			formatField("agent", a.AgentID), formatField("type", a.AgentType), formatFlag("copy", a.IsCopy),
		}, details...)
		lines = append(lines, strings.Join(strings.Fields(strings.Join(fields, " ")), " "))
	}
	slices.Sort(lines)
	return lines
}

func formatField[T comparable](name string, value T) string {
	var zero T
	return formatFlag(fmt.Sprintf("%s=%v", name, value), value != zero)
}

func formatFlag(text string, isSet bool) string {
	if !isSet {
		return ""
	}
	return text
}
