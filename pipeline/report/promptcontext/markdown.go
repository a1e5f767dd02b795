package promptcontext

import (
	"cmp"
	"slices"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
)

// componentTexts has each component's label, the header of its names, and an explanation where the label needs one.
var componentTexts = map[string]struct {
	label, nameHeader string
	note              render.Markdown
}{
	"system_prompt":     {label: "System prompt"},
	"tool_schemas":      {label: "Tool schemas", nameHeader: "Tool"},
	"skills":            {label: "Skills", nameHeader: "Skill"},
	"instruction_files": {label: "Instruction files", nameHeader: "File"},
	"tool_listings":     {label: "Tool listings", nameHeader: "Server or listing"},
	"hook_context":      {label: "Hook context", nameHeader: "Hook"},
	"reminders":         {label: "Reminders", nameHeader: "Type"},
	"user_prompts":      {label: "User prompts"},
	"tool_results":      {label: "Tool results", nameHeader: "Tool or command"},
	"assistant_output": {
		label: "Earlier output", nameHeader: "Kind",
		note: "Earlier output is the cost of sending responses back in later prompts, and not of generating them.",
	},
	"compaction_summary": {label: "Compaction summaries"},
	"prefix": {
		label: "Unlogged prefix",
		note:  "The unlogged prefix is what a thread's first prompt had beyond the logged texts, mostly the system prompt and the tool schemas.",
	},
	"unattributed": {label: "Unattributed", nameHeader: "Reason"},
}

// FormatComponent returns the label of a component of the view context_costs.
func FormatComponent(component string) string {
	return cmp.Or(componentTexts[component].label, component)
}

// WriteMarkdown implements report.Report.
func (r *Report) WriteMarkdown(d *render.Document) {
	if r.Session == nil {
		d.Title("Context")
	} else {
		d.Title("Context of " + r.Session.Source + " session " + r.Session.SessionID)
	}
	if len(r.Components) == 0 {
		d.Paragraph(report.NoDataMessage)
		return
	}
	d.Paragraph(r.Total.describe(), "A token counts once for every call that contained it.")
	writeComponents(d, r.Components)
	d.Bullets(report.MapRows(r.Components, func(c Component) render.Markdown { return componentTexts[c.Component].note })...)
	for _, c := range r.Components {
		parts := slices.DeleteFunc(slices.Clone(r.Parts), func(p Part) bool { return p.Component != c.Component })
		if text := componentTexts[c.Component]; text.nameHeader != "" && slices.ContainsFunc(parts, func(p Part) bool { return p.Name != nil }) {
			d.Section(text.label)
			writeAmounts(d, parts, render.NewTextColumn(text.nameHeader, Part.formatName))
		}
	}
	if len(r.Servers) > 0 {
		d.Section("MCP servers")
		d.Paragraph("These amounts are each server's part of the tool schemas, tool listings and tool results.")
		writeAmounts(d, r.Servers, render.NewTextColumn("Server", func(s Server) string { return s.Server }))
	}
	d.Paragraph(
		report.IncludeIf(r.isTruncated, "Each list has its most expensive names; `--top 0` lists all."),
		"The totals are measured. Only their division among texts that arrived together is an estimate.", report.ListPriceNote)
}

func (t Total) describe() render.Markdown {
	text := render.Textf("The prompts of %s had %s tokens", render.FormatPlural(t.Calls, "logged call"), render.FormatTokens(t.Tokens))
	if t.CostUSD == nil {
		return text + ", which have no price."
	}
	return text + render.Textf(" and cost **%s**.", render.FormatUSD(*t.CostUSD)) +
		report.IncludeIf(t.UnpricedTokens > 0, render.Textf(" That excludes %s tokens without a price.", render.FormatTokens(t.UnpricedTokens)))
}

func (p Part) formatName() string {
	switch {
	case p.Name == nil:
		return "(unnamed)"
	case p.IsCommand:
		return "shell: " + *p.Name
	default:
		return *p.Name
	}
}

func (a Amount) getAmount() Amount { return a }

func (a Amount) getCostOrZero() float64 { return *cmp.Or(a.CostUSD, new(0.0)) }

func writeComponents(d *render.Document, components []Component) {
	writeAmounts(d, components,
		render.NewTextColumn("Component", func(c Component) string { return FormatComponent(c.Component) }),
		render.NewTextColumn("", func(c Component) string {
			return render.FormatBar(c.getCostOrZero(), components[0].getCostOrZero(), report.BarWidth)
		}))
}

func writeAmounts[T interface{ getAmount() Amount }](d *render.Document, rows []T, label render.Column[T], trailing ...render.Column[T]) {
	render.Table(d, rows, append([]render.Column[T]{
		label,
		render.NewNumberColumn("Tokens", func(row T) string { return render.FormatTokens(row.getAmount().Tokens) }),
		render.NewNumberColumn("Of tokens", func(row T) string { return render.FormatPercent(row.getAmount().TokenPct) }),
		render.NewNumberColumn("Cost", func(row T) string { return render.FormatOptional(row.getAmount().CostUSD, render.FormatUSD) }),
		render.NewNumberColumn("Of cost", func(row T) string { return render.FormatOptional(row.getAmount().CostPct, render.FormatPercent) }),
	}, trailing...)...)
}
