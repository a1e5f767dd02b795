package audit

import (
	"cmp"
	"slices"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
)

func (f *Facts) write(d *render.Document, formatLocation func(report.LogLocation) string) {
	type row struct{ label, value, location string }
	var rows []row
	for i, layout := range factLayout {
		if fact := f.Measures[i]; layout.label != "" {
			rows = append(rows, row{layout.label, formatOrUnavailable(fact.Value, layout.format), formatLocation(fact.LogLocation)})
		}
	}
	d.Section("Facts")
	render.Table(d, rows,
		render.NewTextColumn("Main thread", func(r row) string { return r.label }),
		render.NewNumberColumn("Value", func(r row) string { return r.value }),
		render.NewTextColumn("See", func(r row) string { return r.location }))
	f.writeContext(d, formatLocation)
	writeCostParts(d, "Model", f.Models, formatLocation, func(p CostPart) string { return report.FormatName(p.Name) })
	writeCostParts(d, "Subagent", f.Subagents, formatLocation, func(p CostPart) string { return report.FormatName(cmp.Or(p.AgentType, p.Name)) })
	f.writeTools(d, formatLocation)
}

// maxTableRows limits the tables of the page. JSON and CSV have every row.
const maxTableRows = 8

func writeOmittedCount(d *render.Document, rowCount int) {
	if rowCount > maxTableRows {
		d.Textf("`--format json` has the other %s.", render.FormatCount(rowCount-maxTableRows))
	}
}

func writeCostParts(d *render.Document, header string, parts []CostPart, formatLocation func(report.LogLocation) string, label func(CostPart) string) {
	render.Table(d, report.LimitRows(parts, maxTableRows), slices.Concat(
		[]render.Column[CostPart]{
			render.NewTextColumn(header, label), report.NewCallsColumn[CostPart](),
			report.NewTotalsColumn[CostPart]("Prompt", func(t report.Totals) string { return render.FormatTokens(t.BillingTokens - t.OutputTokens) }),
			report.NewTotalsColumn[CostPart]("Output", func(t report.Totals) string { return render.FormatTokens(t.OutputTokens) }),
		},
		report.NewCostColumns(parts),
		[]render.Column[CostPart]{render.NewTextColumn("First call", func(p CostPart) string { return formatLocation(p.LogLocation) })},
	)...)
	writeOmittedCount(d, len(parts))
}

func (f *Facts) writeTools(d *render.Document, formatLocation func(report.LogLocation) string) {
	formatMainThread := func(cell func(ToolUse) string) func(ToolUse) string {
		return func(t ToolUse) string {
			if t.CallCount == 0 {
				return ""
			}
			return cell(t)
		}
	}
	render.Table(d, report.LimitRows(f.Tools, maxTableRows),
		render.NewTextColumn("Tool", func(t ToolUse) string { return t.ToolName }),
		render.NewNumberColumn("Calls", func(t ToolUse) string { return render.FormatCount(t.CallCount) }),
		render.NewNumberColumn("Errors", formatMainThread(func(t ToolUse) string { return formatOrUnavailable(t.ErrorCount, render.FormatCount) })),
		render.NewNumberColumn("Mean time", formatMainThread(func(t ToolUse) string { return formatOrUnavailable(t.MeanMs, formatLatency) })),
		render.NewNumberColumn("Subagents' calls", func(t ToolUse) string {
			if t.SubagentCallCount == 0 {
				return ""
			}
			return render.FormatCount(t.SubagentCallCount)
		}),
		render.NewTextColumn("First call", func(t ToolUse) string { return formatLocation(t.LogLocation) }))
	writeOmittedCount(d, len(f.Tools))
}

// writeContext shows the first and last turns, the first compactions with the turns
// around them, and the largest jumps.
func (f *Facts) writeContext(d *render.Document, formatLocation func(report.LogLocation) string) {
	const maxJumps, maxCompactions = 3, 3
	getGrowth := func(i int) int64 { return *cmp.Or(f.Context[i].GrowthTokens, new(int64)) }
	shown, byGrowth, compacted := map[int]bool{0: true, len(f.Context) - 1: true}, []int{}, 0
	for i, step := range f.Context {
		byGrowth = append(byGrowth, i)
		if step.ContextTokens == nil && compacted < maxCompactions {
			shown[i-1], shown[i], shown[i+1], compacted = true, true, true, compacted+1
		}
	}
	slices.SortStableFunc(byGrowth, func(a, b int) int { return cmp.Compare(getGrowth(b), getGrowth(a)) })
	for _, i := range byGrowth[:min(len(byGrowth), maxJumps)] {
		shown[i] = true
	}
	var steps []ContextStep
	for i, step := range f.Context {
		if shown[i] {
			steps = append(steps, step)
		}
	}
	if len(steps) < len(f.Context) {
		d.Paragraph("The context at its first and last turn, at its largest increases, and around compactions:")
	}
	peak := *cmp.Or(f.findFact("peak_context_tokens").Value, new(float64))
	render.Table(d, steps,
		render.NewNumberColumn("Turn", func(s ContextStep) string {
			if s.ContextTokens == nil {
				return s.Kind
			}
			return render.FormatCount(s.Turn)
		}),
		render.NewNumberColumn("Context", func(s ContextStep) string { return render.FormatOptional(s.ContextTokens, render.FormatTokens) }),
		render.NewNumberColumn("Growth", func(s ContextStep) string { return render.FormatOptional(s.GrowthTokens, render.FormatTokens) }),
		render.NewTextColumn("", func(s ContextStep) string {
			return render.FormatBar(float64(*cmp.Or(s.ContextTokens, new(int64))), peak, report.BarWidth)
		}),
		render.NewTextColumn("See", func(s ContextStep) string { return formatLocation(s.LogLocation) }))
}
