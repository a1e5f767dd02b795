package prefix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/measure/pack"
	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
)

// WriteMarkdown implements report.Report.
func (p *Report) WriteMarkdown(d *render.Document) {
	d.Title("Prefix tax")
	p.writeLoggedPrefixes(d)
	p.writeUnused(d)
	d.Section("Measured requests")
	if len(p.Harnesses) == 0 {
		d.Paragraph("No client has been measured. `ingest measure` shows what each one sends, even where its logs do not.")
	} else {
		p.writeHarnesses(d)
		p.writeComponents(d)
		p.writeComparison(d)
		p.writeChanges(d)
	}
	for _, harness := range p.Harnesses {
		p.writeTools(d, harness, p.options.Top)
	}
	p.writeDeferredTools(d)
	p.writeSubagentSizes(d)
	p.writeSubagents(d, report.PeriodsOrDefault(p.options.Periods, report.Weekly))
}

func hasValue[T comparable](value *T, expected T) bool { return value != nil && *value == expected }

func (s Measurement) formatTokens() string {
	return render.FormatOptional(s.Tokens, func(tokens int64) string { return pack.FormatTokens(tokens, *s.TokenBasis) })
}

func (s Measurement) formatSpread() string {
	if s.TrialsOK == nil || hasValue(s.Trials, 1) {
		return ""
	}
	return fmt.Sprintf("%s to %s in %d of %s trials",
		render.FormatOptional(s.MinChars, render.FormatCount), render.FormatOptional(s.MaxChars, render.FormatCount), *s.TrialsOK, render.FormatOptional(s.Trials, render.FormatCount))
}

func (p *Report) writeHarnesses(d *render.Document) {
	newCountColumn := func(header string, value func(Measurement) *int64) render.Column[Measurement] {
		return render.NewNumberColumn(header, func(s Measurement) string { return render.FormatOptional(value(s), render.FormatCount) })
	}
	render.Table(d, p.Harnesses,
		render.NewTextColumn("User", func(s Measurement) string { return formatOptional(s.User) }),
		render.NewTextColumn("Harness", func(s Measurement) string { return s.Harness }),
		render.NewTextColumn("Variant", func(s Measurement) string { return render.FormatOptional(s.Variant, report.FormatText) }),
		render.NewTextColumn("Measured", func(s Measurement) string {
			if s.Status != "ok" {
				return s.Status
			}
			return render.FormatOptional(s.MeasuredAt, report.FormatDate)
		}),
		newCountColumn("Prefix", func(s Measurement) *int64 { return s.PrefixChars }),
		newCountColumn("System", func(s Measurement) *int64 { return s.SystemChars }),
		newCountColumn("Schemas", func(s Measurement) *int64 { return s.ToolsChars }),
		newCountColumn("Tools", func(s Measurement) *int64 { return s.ToolsCount }),
		newCountColumn("MCP", func(s Measurement) *int64 { return s.MCPToolsCount }),
		newCountColumn("Request", func(s Measurement) *int64 { return s.TotalChars }),
		render.NewNumberColumn("Tokens", Measurement.formatTokens),
		render.NewTextColumn("Spread", Measurement.formatSpread))
	notes := []render.Markdown{
		"Sizes are in characters. The prefix is the system prompt and the tool schemas, and is sent with every call. " +
			"Tokens and the spread cover the complete request; `-` is unknown.",
		"Only `real config` includes your plugins. The other variants are lower bounds, so they are not comparable with it.",
		"A repeated prefix is mostly read from cache, so its cost is not proportional to its size.",
	}
	for _, s := range p.Harnesses {
		for _, note := range s.listNotes() {
			if !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	d.Bullets(notes...)
}

func (s Measurement) listNotes() []render.Markdown {
	day := render.FormatOptional(s.MeasuredAt, report.FormatDate)
	return []render.Markdown{
		report.IncludeIf(s.CharsPerToken != nil, render.Textf("`est` assumes %s characters per token; `exact` is the provider's count.",
			render.FormatOptional(s.CharsPerToken, func(ratio float64) string { return render.FormatPlain(ratio) }))),
		report.IncludeIf(hasValue(s.Manifest, "mismatch"), render.Textf("**The pack of %s does not match its manifest.** The view skipped_records names the files.", day)),
		report.IncludeIf(hasValue(s.Manifest, "incomplete"), render.Textf("The pack of %s lacks files that its manifest lists.", day)),
		report.IncludeIf(s.ReportedTotalChars != nil && !hasValue(s.TotalChars, *s.ReportedTotalChars),
			render.Textf("**%s: the captures give %s characters, and the pack's report %s.**",
				s.Harness, render.FormatOptional(s.TotalChars, render.FormatCount), render.FormatOptional(s.ReportedTotalChars, render.FormatCount))),
		report.IncludeIf(hasValue(s.SizesFrom, "report"), render.Textf("%s: the pack has no captures, so the sizes are its report's.", s.Harness)),
	}
}

func filterToolGroups(s Measurement, groups []ToolGroup) []ToolGroup {
	return slices.DeleteFunc(slices.Clone(groups), func(g ToolGroup) bool { return g.MeasurementID != s.MeasurementID })
}

func (p *Report) writeTools(d *render.Document, s Measurement, top uint) {
	tools := filterToolGroups(s, p.Tools)
	if len(tools) == 0 {
		return
	}
	d.Section("Tools of " + s.formatLabel())
	switch total := filterToolGroups(s, p.ToolTotals)[0]; {
	case total.Calls == nil:
		d.Textf("No tool call of %s is in the selection, so their use is unknown.", s.Harness)
	case hasValue(total.UnusedTools, 0):
		d.Textf("None of its %s is known to be unused.", render.FormatPlural(total.Tools, "tool"))
	default:
		d.Textf("**You never called %d of its %s**, in %s. They add %s characters to every request.", *total.UnusedTools,
			render.FormatPlural(total.Tools, "tool"), render.FormatPlural(*total.HarnessCalls, "logged tool call"), render.FormatCount(*total.UnusedChars))
	}
	writeToolGroups(d, filterToolGroups(s, p.Servers),
		render.NewTextColumn("MCP server", func(g ToolGroup) string { return g.Server }),
		render.NewNumberColumn("Tools", func(g ToolGroup) string { return render.FormatCount(g.Tools) }))
	listed := report.LimitRows(tools, top)
	writeToolGroups(d, listed, render.NewTextColumn("Tool", func(g ToolGroup) string { return g.Tool }))
	var unused []string
	for _, tool := range tools[len(listed):] {
		if hasValue(tool.NeverCalled, true) && tool.Server == "" { // the table of servers is complete
			unused = append(unused, tool.Tool)
		}
	}
	d.Paragraph(
		report.IncludeIf(len(listed) < len(tools), render.Textf("These are the largest %d of %d; `--top 0` lists all.", len(listed), len(tools))),
		report.IncludeIf(len(unused) > 0, render.Textf("Also never called: %s.", strings.Join(unused, ", "))))
}

func writeToolGroups(d *render.Document, groups []ToolGroup, labels ...render.Column[ToolGroup]) {
	render.Table(d, groups, append(labels,
		render.NewNumberColumn("Characters", func(g ToolGroup) string { return render.FormatCount(g.Chars) }),
		render.NewNumberColumn("Of the prefix", func(g ToolGroup) string { return render.FormatOptional(g.PrefixPct, render.FormatPercent) }),
		render.NewNumberColumn("Calls", func(g ToolGroup) string { return render.FormatOptional(g.Calls, render.FormatCount) }),
		render.NewTextColumn("Last called", func(g ToolGroup) string {
			if hasValue(g.NeverCalled, true) {
				return "never"
			}
			return render.FormatOptional(g.LastCalledAt, report.FormatDate)
		}))...)
}

func (p *Report) writeSubagents(d *render.Document, kinds []report.PeriodKind) {
	d.Section("What starting a subagent costs")
	total := p.SubagentTotal
	if total == nil {
		d.Paragraph("No subagent's first call is in the selection.")
		return
	}
	d.Paragraph(
		render.Textf("The first calls of %s sent %s prompt tokens, their tasks included.",
			render.FormatPlural(total.Launches, "subagent"), render.FormatTokens(total.PromptTokens)),
		report.IncludeIf(total.PromptUSD != nil, render.Textf("Those cost %s, or %s with the calls' output.",
			render.FormatOptional(total.PromptUSD, render.FormatUSD), render.FormatOptional(total.CostUSD, render.FormatUSD))),
		report.IncludeIf(total.UnpricedLaunches > 0, render.Textf("There is no price for %d of the prompts.", total.UnpricedLaunches)),
		report.ListPriceNote)
	writeFirstCalls(d, p.Subagents,
		render.NewTextColumn("Source", func(c FirstCallsByType) string { return c.Source }),
		render.NewTextColumn("Type", func(c FirstCallsByType) string { return render.FormatOptional(c.AgentType, report.FormatText) }))
	for _, kind := range kinds {
		writeFirstCalls(d, report.FilterByKind(p.Periods, kind.Name), render.NewTextColumn(kind.Header, func(c FirstCallsByPeriod) string { return report.FormatName(c.Label) }))
	}
}

func (c FirstCalls) getFirstCalls() FirstCalls { return c }

func writeFirstCalls[T interface{ getFirstCalls() FirstCalls }](d *render.Document, rows []T, labels ...render.Column[T]) {
	newColumn := func(header string, cell func(FirstCalls) string) render.Column[T] {
		return render.NewNumberColumn(header, func(row T) string { return cell(row.getFirstCalls()) })
	}
	render.Table(d, rows, append(labels,
		newColumn("Launches", func(c FirstCalls) string { return render.FormatCount(c.Launches) }),
		newColumn("Median prompt", func(c FirstCalls) string { return render.FormatTokens(c.MedianPromptTokens) }),
		newColumn("Range", func(c FirstCalls) string {
			return render.FormatTokens(c.MinPromptTokens) + " to " + render.FormatTokens(c.MaxPromptTokens)
		}),
		newColumn("All prompts", func(c FirstCalls) string { return render.FormatTokens(c.PromptTokens) }),
		newColumn("From cache", func(c FirstCalls) string { return render.FormatOptional(c.CacheHitPct, render.FormatPercent) }),
		newColumn("Per launch", func(c FirstCalls) string { return render.FormatOptional(c.MeanPromptUSD, render.FormatUSD) }),
		newColumn("Cost", func(c FirstCalls) string { return render.FormatOptional(c.PromptUSD, render.FormatUSD) }))...)
}
