package rtk

import (
	"math"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
)

// WriteMarkdown implements report.Report.
func (e *EconomicsReport) WriteMarkdown(d *render.Document) {
	d.Title("What rtk's savings are worth")
	total, _ := report.FindByKind(e.rows, "total")
	overlap, hasOverlap := report.FindByKind(e.rows, "overlap")
	d.Paragraph(e.formatHeadline(total, overlap)...)
	if len(e.rows) == 0 {
		return
	}
	total.Label, overlap.Label = "All data", "Days with both"
	summaryRows := []economicsRow{total}
	if hasOverlap {
		summaryRows = []economicsRow{overlap, total}
	}
	writeEconomicsTable(d, "Period", summaryRows, e.options.Verbose)
	if overlap.WeightedCPT != nil {
		writeTokenPrices(d, overlap.Economics)
	}
	for _, kind := range e.options.Periods {
		d.Section(kind.Title)
		writeEconomicsTable(d, kind.Header, report.FilterByKind(e.rows, kind.Name), e.options.Verbose)
	}
	var coverage render.Markdown
	if total.CoveragePct != nil {
		coverage = render.Textf("%s of the tokens spent are priced; see `report coverage`.", render.FormatPercent(*total.CoveragePct))
	}
	d.Paragraph("Savings are estimates, not refunds, and retries are not detected.",
		"The figures of rtk 0.x also count output that the agent would have truncated; see `report gain`.", coverage, report.ListPriceNote)
}

func (e *EconomicsReport) formatHeadline(total, overlap economicsRow) []render.Markdown {
	switch {
	case total.Commands == nil:
		return []render.Markdown{noRunsMessage}
	case overlap.Days == 0:
		return []render.Markdown{render.Textf("No day has both runs of rtk and spend by %s, so there is nothing to compare.", e.agentNames),
			"`--source` selects other agents."}
	case overlap.SavingsCapped == nil:
		return []render.Markdown{render.Textf("The spend by %s on the days that rtk ran has no price, so the savings cannot be valued.", e.agentNames)}
	}
	span := overlap.FirstDate.String()
	if overlap.Days > 1 {
		span += " to " + overlap.LastDate.String()
	}
	effect, usd := "saved an estimated **%s**", *overlap.SavingsCapped
	if usd < 0 {
		effect, usd = "**cost an estimated %s**", -usd
	}
	var share render.Markdown
	if pct := overlap.CappedPctOfCost; pct != nil {
		share = render.Textf(", or %s of that", render.FormatPercent(max(*pct, -*pct)))
	}
	return []render.Markdown{
		render.Textf("On the %s with both runs of rtk and spend by %s (%s), the spend was %s and rtk "+effect+"%s.",
			render.FormatPlural(overlap.Days, "day"), e.agentNames, span, render.FormatUSD(*overlap.Cost), render.FormatUSD(usd), share),
		report.IncludeIf(overlap.SavingsWithRereads != nil, render.Textf(
			"That values each token once. Shell output was reread by %s later calls on average; with those rereads the saving is **%s**.",
			render.FormatOptional(overlap.MeanRereadCount, func(count float64) string { return render.FormatCount(int64(math.Round(count))) }),
			render.FormatOptional(overlap.SavingsWithRereads, render.FormatUSD))),
		render.Textf("Over all data, the method of rtk 0.x gives %s.", render.FormatOptional(total.SavingsWeighted, render.FormatUSD)),
	}
}

func writeEconomicsTable(d *render.Document, header string, rows []economicsRow, verbose bool) {
	type row = economicsRow
	columns := []render.Column[row]{
		render.NewTextColumn(header, func(r row) string { return r.Label }),
		render.NewNumberColumn("Spent", func(r row) string { return render.FormatOptional(r.Cost, render.FormatUSD) }),
		render.NewNumberColumn("Runs", func(r row) string { return render.FormatOptional(r.Commands, render.FormatCount) }),
		render.NewNumberColumn("Saved", func(r row) string { return render.FormatOptional(r.CappedSaved, render.FormatTokens) }),
		render.NewNumberColumn("Worth", func(r row) string { return render.FormatOptional(r.SavingsCapped, render.FormatUSD) }),
		render.NewNumberColumn("Of spend", func(r row) string { return render.FormatOptional(r.CappedPctOfCost, render.FormatPercent) }),
		render.NewNumberColumn("With rereads", func(r row) string { return render.FormatOptional(r.SavingsWithRereads, render.FormatUSD) }),
		render.NewNumberColumn("rtk 0.x saved", func(r row) string { return render.FormatOptional(r.SavedTokens, render.FormatTokens) }),
		render.NewNumberColumn("rtk 0.x worth", func(r row) string { return render.FormatOptional(r.SavingsWeighted, render.FormatUSD) }),
	}
	if verbose {
		columns = append(columns,
			render.NewNumberColumn("Blended", func(r row) string { return render.FormatOptional(r.SavingsBlended, render.FormatUSD) }),
			render.NewNumberColumn("Active", func(r row) string { return render.FormatOptional(r.SavingsActive, render.FormatUSD) }))
	}
	render.Table(d, rows, columns...)
}

func writeTokenPrices(d *render.Document, e Economics) {
	type method struct {
		name, divisor string
		cpt, savings  *float64
	}
	d.Section("The cost of a token, on days with both")
	render.Table(d, []method{
		{"Weighted (used above)", "input + 5 × output + 1.25 × cache write + 0.1 × cache read", e.WeightedCPT, e.SavingsWeighted},
		{"Blended", "all tokens", e.BlendedCPT, e.SavingsBlended},
		{"Active", "input + output", e.ActiveCPT, e.SavingsActive},
	},
		render.NewTextColumn("Method", func(m method) string { return m.name }),
		render.NewTextColumn("Spend divided by", func(m method) string { return m.divisor }),
		render.NewNumberColumn("Per million", func(m method) string {
			return render.FormatOptional(m.cpt, func(usd float64) string { return render.FormatUSD(usd * 1e6) })
		}),
		render.NewNumberColumn("rtk 0.x worth", func(m method) string { return render.FormatOptional(m.savings, render.FormatUSD) }))
}
