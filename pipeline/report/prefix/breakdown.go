package prefix

import (
	"cmp"
	"slices"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
)

// MeasurementKey identifies the measurement that a row belongs to.
type MeasurementKey struct {
	MeasurementID string  `json:"measurement_id"`
	User          *string `json:"user"`
	Harness       string  `json:"harness"`
	Variant       *string `json:"variant"`
}

func (k MeasurementKey) getKey() MeasurementKey { return k }

// ComponentSize is the size of one component of the main agent's request.
type ComponentSize struct {
	MeasurementKey
	Component string `json:"component"`
	Chars     int64  `json:"chars"`
}

// PartSize is the size of one named part of a component.
type PartSize struct {
	ComponentSize
	Name *string `json:"name"`
}

// PartChange is a row of the view prefix_changes.
type PartChange struct {
	PartSize
	PreviousChars int64 `json:"previous_chars"`
	ChangeChars   int64 `json:"change_chars"`
}

// DeferredTools describes the tools of one MCP server, or the built-in tools, that are loaded on demand.
type DeferredTools struct {
	MeasurementKey
	Server      *string `json:"mcp_server"`
	ToolCount   int64   `json:"tools"`
	SchemaChars *int64  `json:"schema_chars"`
}

// SubagentSize is a row of the view prefix_subagent_sizes.
type SubagentSize struct {
	MeasurementKey
	MeasuredAt   time.Time `json:"measured_at"`
	AgentType    string    `json:"agent_type"`
	Model        *string   `json:"model"`
	TotalChars   *int64    `json:"total_chars"`
	SystemChars  *int64    `json:"system_chars"`
	ToolsCount   *int64    `json:"tools_count"`
	ToolsChars   *int64    `json:"tools_chars"`
	PrefixChars  *int64    `json:"prefix_chars"`
	MainAgentPct *float64  `json:"main_agent_pct"`
}

var componentHeaders = []struct{ component, header string }{
	{"system_prompt", "System prompt"}, {"tool_schemas", "Tool schemas"}, {"skills", "Skills"}, {"instruction_files", "Instruction files"},
	{"tool_listings", "Tool listings"}, {"hook_context", "Hook context"}, {"reminders", "Reminders"}, {"user_prompts", "User prompt"},
	{"unattributed", "Unattributed"},
}

// writeKeyedTable writes a table whose first columns identify the measurement.
func writeKeyedTable[T interface{ getKey() MeasurementKey }](d *render.Document, rows []T, columns ...render.Column[T]) {
	render.Table(d, rows, append([]render.Column[T]{
		render.NewTextColumn("User", func(row T) string { return formatOptional(row.getKey().User) }),
		render.NewTextColumn("Harness", func(row T) string { return row.getKey().Harness }),
		render.NewTextColumn("Variant", func(row T) string { return formatOptional(row.getKey().Variant) }),
	}, columns...)...)
}

func formatOptional(text *string) string { return *cmp.Or(text, new("")) }

func formatSignedCount(count int64) string {
	if count < 0 {
		return "-" + render.FormatCount(-count)
	}
	return "+" + render.FormatCount(count)
}

func (p *Report) writeComponents(d *render.Document) {
	if len(p.Components) == 0 {
		return
	}
	d.Section("Measured components")
	d.Paragraph("Each row adds up to the characters of its request. Unattributed characters are JSON syntax and request parameters.")
	sizes := map[[2]string]int64{}
	for _, c := range p.Components {
		sizes[[2]string{c.MeasurementID, c.Component}] = c.Chars
	}
	var columns []render.Column[ComponentSize]
	for _, c := range componentHeaders {
		columns = append(columns, render.NewNumberColumn(c.header, func(row ComponentSize) string {
			return render.FormatCount(sizes[[2]string{row.MeasurementID, c.component}])
		}))
	}
	rowPerMeasurement := slices.CompactFunc(slices.Clone(p.Components), func(a, b ComponentSize) bool { return a.MeasurementID == b.MeasurementID })
	writeKeyedTable(d, rowPerMeasurement, columns...)

	listed := report.LimitRows(p.Parts, p.options.Top)
	writeKeyedTable(d, listed,
		render.NewTextColumn("Component", func(part PartSize) string { return part.Component }),
		render.NewTextColumn("Name", func(part PartSize) string { return formatOptional(part.Name) }),
		render.NewNumberColumn("Characters", func(part PartSize) string { return render.FormatCount(part.Chars) }))
	d.Paragraph(report.FormatTruncationNote(len(listed), len(p.Parts), render.FormatPlural(len(p.Parts), "named part")))
}

func (p *Report) writeChanges(d *render.Document) {
	var summaries []render.Markdown
	for _, m := range p.Harnesses {
		if m.ChangeChars != nil {
			summaries = append(summaries, m.describeChange())
		}
	}
	if len(summaries) == 0 {
		return
	}
	d.Section("Change since the previous measurement")
	d.Bullets(summaries...)
	listed := report.LimitRows(p.Changes, p.options.Top)
	writeKeyedTable(d, listed,
		render.NewTextColumn("Component", func(c PartChange) string { return c.Component }),
		render.NewTextColumn("Name", func(c PartChange) string { return formatOptional(c.Name) }),
		render.NewNumberColumn("Before", func(c PartChange) string { return render.FormatCount(c.PreviousChars) }),
		render.NewNumberColumn("After", func(c PartChange) string { return render.FormatCount(c.Chars) }),
		render.NewNumberColumn("Change", func(c PartChange) string { return formatSignedCount(c.ChangeChars) }))
	d.Paragraph(report.FormatTruncationNote(len(listed), len(p.Changes), render.FormatPlural(len(p.Changes), "change")))
}

func (s Measurement) describeChange() render.Markdown {
	text := render.Textf("%s: %s characters from %s to %s.", s.formatLabel(), formatSignedCount(*s.ChangeChars),
		render.FormatOptional(s.PreviousMeasuredAt, report.FormatDate), render.FormatOptional(s.MeasuredAt, report.FormatDate))
	describeDifference := func(subject string, previous, current *string) render.Markdown {
		return report.IncludeIf(previous != nil && current != nil && *previous != *current,
			" "+render.Textf("The %s changed from %s to %s.", subject, formatOptional(previous), formatOptional(current)))
	}
	return text + describeDifference("version", s.PreviousHarnessVersion, s.HarnessVersion) + describeDifference("model", s.PreviousModel, s.Model)
}

func (s Measurement) formatLabel() string {
	label := s.Harness
	if s.User != nil {
		label = *s.User + "'s " + label
	}
	if s.Variant != nil {
		label += ", " + *s.Variant
	}
	return label
}

func (p *Report) writeDeferredTools(d *render.Document) {
	if len(p.DeferredTools) == 0 {
		return
	}
	d.Section("Tools loaded on demand")
	d.Paragraph("The request lists only the names of these tools. A schema is added to the prompt when the agent loads it.")
	writeKeyedTable(d, p.DeferredTools,
		render.NewTextColumn("MCP server", func(t DeferredTools) string { return cmp.Or(formatOptional(t.Server), "(built in)") }),
		render.NewNumberColumn("Tools", func(t DeferredTools) string { return render.FormatCount(t.ToolCount) }),
		render.NewNumberColumn("Characters if loaded", func(t DeferredTools) string { return render.FormatOptional(t.SchemaChars, render.FormatCount) }))
}

func (p *Report) writeSubagentSizes(d *render.Document) {
	if len(p.SubagentSizes) == 0 {
		return
	}
	d.Section("Measured subagent types")
	writeKeyedTable(d, p.SubagentSizes,
		render.NewTextColumn("Type", func(s SubagentSize) string { return s.AgentType }),
		render.NewTextColumn("Measured", func(s SubagentSize) string { return report.FormatDate(s.MeasuredAt) }),
		render.NewNumberColumn("System", func(s SubagentSize) string { return render.FormatOptional(s.SystemChars, render.FormatCount) }),
		render.NewNumberColumn("Schemas", func(s SubagentSize) string { return render.FormatOptional(s.ToolsChars, render.FormatCount) }),
		render.NewNumberColumn("Tools", func(s SubagentSize) string { return render.FormatOptional(s.ToolsCount, render.FormatCount) }),
		render.NewNumberColumn("Request", func(s SubagentSize) string { return render.FormatOptional(s.TotalChars, render.FormatCount) }),
		render.NewNumberColumn("Of the main agent", func(s SubagentSize) string { return render.FormatOptional(s.MainAgentPct, render.FormatPercent) }))
}
