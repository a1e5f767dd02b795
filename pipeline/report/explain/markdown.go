package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/prices"
	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
)

var termLabels = map[string]string{
	"input": "Input, not cached", "cache_read": "Cache reads", "cache_write_5m": "Cache writes, 5 minutes",
	"cache_write_1h": "Cache writes, 1 hour", "cache_write_unknown": "Cache writes, lifetime not logged",
	"output": "Output", "web_search": "Web searches",
}

// formatExactUSD keeps enough digits to verify a sum.
func formatExactUSD(amount float64) string { return fmt.Sprintf("$%.6f", amount) }

func formatFactor(value float64) string { return strconv.FormatFloat(value, 'g', 8, 64) }

// WriteMarkdown implements report.Report.
func (r *Report) WriteMarkdown(d *render.Document) {
	if r.EventID != "" {
		d.Title("Event " + r.EventID)
		r.writeEvent(d)
		r.PriceGroups[0].writeSection(d, "Price")
		d.Paragraph(report.ListPriceNote)
		return
	}
	d.Title("Session " + r.SessionID)
	if len(r.Calls) == 0 {
		d.Paragraph("Its logs have no token counts, so its cost is unavailable.")
		return
	}
	d.Paragraph(render.Textf("This %s session has %s and %s tokens, subagents included. Its cost is %s.", r.Source,
		render.FormatPlural(r.Total.Calls, "logged call"), render.FormatCount(r.Total.BillingTokens), r.Total.FormatCost()), r.Total.DescribeValuation(), report.ListPriceNote)
	for _, g := range r.PriceGroups {
		title := fmt.Sprintf("Price group %d: %s on %s", g.Number, render.FormatPlural(g.CallCount, "call"), report.FormatName(g.Model))
		if g.IsUnlogged {
			title = fmt.Sprintf("Price group %d: unlogged calls on %s", g.Number, report.FormatName(g.Model))
		}
		g.writeSection(d, title)
	}
	r.writeCalls(d)
}

func (r *Report) writeEvent(d *render.Document) {
	c := r.Calls[0]
	items := []render.Markdown{
		render.Textf("Read from %s, on %s.", report.FormatFileLine(c.File, c.Line), report.FormatName(c.Host)),
		render.Textf("Logged at %s in session %s of %s; its scope is %s.", render.FormatOptional(c.OccurredAt, report.FormatDateTime), r.SessionID, r.Source, c.formatScope()),
		render.Textf("Its %s tokens are %s.", render.FormatCount(c.BillingTokens), c.Provenance),
	}
	if r.Remainder != nil {
		items = append(items, render.Textf("That line is the client's running total: %s tokens, against %s in logged calls. "+
			"This is the part of the difference, per kind of token, that no earlier total showed.",
			render.FormatCount(r.Remainder.ClientTokens), render.FormatCount(r.Remainder.LoggedTokens)))
	}
	if c.ReasoningTokens != nil && *c.ReasoningTokens > 0 {
		items = append(items, render.Textf("The output includes %s.", render.FormatPlural(*c.ReasoningTokens, "reasoning token")))
	}
	if c.OutputIsLowerBound {
		items = append(items, "The output is a lower bound: the log holds only an early count.")
	}
	d.Bullets(items...)
}

func (c Call) formatScope() string {
	if c.AgentType == "" {
		return c.Scope
	}
	return c.Scope + " (" + c.AgentType + ")"
}

func (g *PriceGroup) writeSection(d *render.Document, title string) {
	d.Section(title)
	if g.PriceRow != nil {
		d.Bullets(append(g.describeRow(), g.describeMultipliers()...)...)
	} else if g.ListCostUSD == nil {
		d.Textf("No price row matches %s.", report.FormatName(g.Model))
	}
	sum := Term{Kind: "sum", CostUSD: g.ListCostUSD}
	render.Table(d, append(slices.Clone(g.Terms), sum),
		render.NewTextColumn("Kind", func(term Term) string { return cmp.Or(termLabels[term.Kind], "Sum") }),
		render.NewNumberColumn("Count", Term.formatQuantity),
		render.NewNumberColumn("× Rate", Term.formatRate),
		render.NewNumberColumn("= Cost", func(term Term) string { return render.FormatOptional(term.CostUSD, formatExactUSD) }))
	meaning := report.ValuationModeDescriptions[g.ValuationMode]
	if g.PriceOrigin == prices.OriginUser && g.ValuationMode != "reported" && g.CostUSD != nil {
		meaning = "your own price"
	}
	notes := []render.Markdown{render.Textf("Valued as %s: %s.", g.ValuationMode, meaning)}
	if g.ValuationMode == "reported" {
		notes = append(notes, render.Textf("That is %s.", render.FormatOptional(g.CostUSD, formatExactUSD)))
	} else if g.ReportedCostUSD != nil && !g.IsUnlogged {
		notes = append(notes, render.Textf("The client's own figure is %s.", formatExactUSD(*g.ReportedCostUSD)))
	}
	if g.MissingReason != "" {
		notes = append(notes, render.Textf("Some tokens or searches have no price (%s); see `report coverage`.", g.MissingReason))
	}
	d.Paragraph(notes...)
}

func (t Term) formatQuantity() string {
	if t.Quantity == 0 {
		return ""
	}
	return render.FormatCount(t.Quantity)
}

func (t Term) formatRate() string {
	switch {
	case t.Quantity == 0:
		return ""
	case t.RateUSD == nil:
		return "no rate"
	case t.Kind == "web_search":
		return "$" + formatFactor(*t.RateUSD) + " / 1,000"
	default:
		return "$" + formatFactor(*t.RateUSD) + " / 1M"
	}
}

func (g *PriceGroup) describeRow() []render.Markdown {
	row := g.PriceRow
	name := strings.TrimSpace(row.Provider + " " + row.Model)
	if !row.From.IsZero() {
		name += ", from " + prices.FormatTime(row.From)
	}
	if !row.To.IsZero() {
		name += ", before " + prices.FormatTime(row.To)
	}
	var rates []string
	for i, values := range row.ListValues() {
		if len(values) > 0 {
			rates = append(rates, prices.RateColumns[i]+" "+prices.FormatValues(values))
		}
	}
	return []render.Markdown{
		render.Textf("Price row: %s, at %s.", name, report.FormatFileLine(g.PriceFile, g.PriceLine)),
		render.Textf("Its rates: %s.", cmp.Or(strings.Join(rates, ", "), "none")),
	}
}

func (g *PriceGroup) describeMultipliers() []render.Markdown {
	var parts []string
	for _, m := range []struct {
		name  string
		value *float64
	}{
		{"service tier " + g.ServiceTier, g.TierMultiplier}, {"speed " + g.Speed, g.SpeedMultiplier},
		{"region " + g.Region, g.RegionMultiplier}, {"peak hours", g.HoursMultiplier},
	} {
		if m.value == nil {
			parts = append(parts, m.name+" has no rate")
		} else if *m.value != 1 {
			parts = append(parts, m.name+" ×"+formatFactor(*m.value))
		}
	}
	for _, step := range g.PriceRow.ListSteps() {
		if g.IsLongContext && step.Threshold == *g.LongContextThreshold {
			parts = append(parts, fmt.Sprintf("a prompt above %s tokens ×%s on input and ×%s on output",
				render.FormatCount(int64(step.Threshold)), formatFactor(step.InputMultiplier), formatFactor(step.OutputMultiplier)))
		}
	}
	if len(parts) == 0 {
		return []render.Markdown{"No multiplier applies."}
	}
	text := render.Textf("Multipliers: %s.", strings.Join(parts, "; "))
	if g.InputMultiplier != nil && g.OutputMultiplier != nil {
		text += render.Textf(" The rates below include them: ×%s on all input, ×%s on output.", formatFactor(*g.InputMultiplier), formatFactor(*g.OutputMultiplier))
	}
	return []render.Markdown{text}
}

func (r *Report) writeCalls(d *render.Document) {
	const shortIDLength = 12
	listed, title := slices.Clone(r.Calls), "Calls"
	if r.top > 0 && r.top < len(listed) {
		getCost := func(c Call) float64 { return *cmp.Or(c.CostUSD, new(float64)) }
		slices.SortStableFunc(listed, func(a, b Call) int { return cmp.Compare(getCost(b), getCost(a)) })
		listed, title = listed[:r.top], "Most expensive calls"
	}
	truncationNote := report.FormatTruncationNote(len(listed), len(r.Calls), render.FormatCount(len(r.Calls)))
	var files []string
	for _, c := range listed {
		if !slices.Contains(files, c.File) {
			files = append(files, c.File)
		}
	}
	formatLabel := func(file string) string { return "F" + strconv.Itoa(slices.Index(files, file)+1) }
	d.Section(title)
	render.Table(d, listed,
		render.NewTextColumn("Event", func(c Call) string { return c.EventID[:min(len(c.EventID), shortIDLength)] }),
		render.NewTextColumn("Time", func(c Call) string { return render.FormatOptional(c.OccurredAt, report.FormatDateTime) }),
		render.NewTextColumn("Scope", Call.formatScope),
		render.NewNumberColumn("Price group", func(c Call) string { return strconv.Itoa(c.PriceGroup) }),
		render.NewNumberColumn("Tokens", func(c Call) string { return render.FormatCount(c.BillingTokens) }),
		render.NewNumberColumn("Cost", func(c Call) string { return render.FormatOptional(c.CostUSD, formatExactUSD) }),
		render.NewTextColumn("File and line", func(c Call) string { return report.FormatFileLine(formatLabel(c.File), c.Line) }))
	var legend []render.Markdown
	for _, file := range files {
		legend = append(legend, render.Textf("%s is %s", formatLabel(file), file))
	}
	d.Bullets(legend...)
	d.Paragraph(truncationNote, "`report explain EVENT` shows one call.")
}
