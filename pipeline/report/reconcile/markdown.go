package reconcile

import (
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
)

var (
	providerNames = map[string]string{"anthropic": "Anthropic", "openai": "OpenAI"}
	bucketNames   = map[string]string{"input": "Input, not cached", "cache_read": "Cache reads", "cache_write": "Cache writes", "output": "Output"}
)

// WriteMarkdown implements report.Report.
func (r *Report) WriteMarkdown(d *render.Document) {
	d.Title("Reconciliation with the provider's statement")
	if len(r.Days) == 0 {
		d.Paragraph("No statement covers a day that matches the filters. Save the provider's usage and cost reports, and run:")
		d.Code("ingest --path statement=FILE")
		return
	}
	d.Bullets(report.MapRows(r.Totals, Group.Summarize)...)
	r.writeTokens(d)
	writeDollars(d, "Dollars by model", "Model", r.Models)
	writeDollars(d, "Dollars by day, in UTC", "Day", r.Days)
	d.Paragraph("Unlogged calls are derived from the clients' own totals. Unseen usage is in the statement and in no log here, such as that of",
		"other machines and programs; it is negative if logged calls were billed elsewhere, as under a subscription.",
		report.IncludeIf(slices.ContainsFunc(r.Days, func(day Group) bool { return day.IsUnfinished }),
			"An unfinished day ended after its statement was saved, and is not part of the sums."),
		report.IncludeIf(len(r.workspaces) > 1,
			render.Textf("`--workspace` selects among the statement's workspaces: %s.", strings.Join(r.workspaces, ", "))))
}

// Summarize describes a provider's total in a sentence or two.
func (g Group) Summarize() render.Markdown {
	provider := providerNames[g.Provider]
	if g.BilledUSD == nil {
		return render.Textf("%s states %s tokens, of which the logs show %s. There is no cost report for these days.",
			provider, render.FormatOptional(g.StatementTokens, render.FormatTokens), render.FormatOptional(g.LoggedTokens, render.FormatTokens))
	}
	var parts []string
	for _, part := range []struct {
		usd   *float64
		cause string
	}{
		{g.UnloggedUSD, "derived unlogged calls"}, {g.UnseenUSD, "unseen usage"}, {g.PriceDifferenceUSD, "price differences"},
		{g.UnexplainedUSD, "days without a usage report"},
	} {
		if part.usd != nil && *part.usd != 0 {
			parts = append(parts, render.FormatSignedUSD(*part.usd)+" from "+part.cause)
		}
	}
	return render.Textf("%s billed **%s**, and the logged calls cost %s.", provider, render.FormatUSD(*g.BilledUSD), render.FormatOptional(g.LoggedUSD, render.FormatUSD)) +
		report.IncludeIf(len(parts) > 0, render.Textf(" The gap of %s is %s.", render.FormatSignedUSD(*g.GapUSD), strings.Join(parts, ", ")))
}

var providerColumn = render.NewTextColumn("Provider", func(g Group) string { return providerNames[g.Provider] })

func (r *Report) writeTokens(d *render.Document) {
	buckets := slices.DeleteFunc(slices.Clone(r.Buckets), func(g Group) bool { return g.StatementTokens == nil || bucketNames[g.Key] == "" })
	if len(buckets) == 0 {
		return
	}
	newColumn := func(header string, getTokens func(Group) *int64) render.Column[Group] {
		return render.NewNumberColumn(header, func(g Group) string { return render.FormatOptional(getTokens(g), render.FormatTokens) })
	}
	d.Section("Tokens")
	render.Table(d, buckets, providerColumn,
		render.NewTextColumn("Kind", func(g Group) string { return bucketNames[g.Key] }),
		newColumn("Statement", func(g Group) *int64 { return g.StatementTokens }),
		newColumn("Logged", func(g Group) *int64 { return g.LoggedTokens }),
		newColumn("Unlogged", func(g Group) *int64 { return g.UnloggedTokens }),
		newColumn("Unseen", func(g Group) *int64 { return g.UnseenTokens }))
}

func writeDollars(d *render.Document, title, keyHeader string, groups []Group) {
	if len(groups) == 0 {
		return
	}
	newColumn := func(header string, getUSD func(Group) *float64) render.Column[Group] {
		return render.NewNumberColumn(header, func(g Group) string { return render.FormatOptional(getUSD(g), render.FormatUSD) })
	}
	d.Section(title)
	render.Table(d, groups, providerColumn,
		render.NewTextColumn(keyHeader, func(g Group) string {
			if g.IsUnfinished {
				return g.Key + " (unfinished)"
			}
			return report.FormatName(g.Key)
		}),
		newColumn("Billed", func(g Group) *float64 { return g.BilledUSD }),
		newColumn("Logged", func(g Group) *float64 { return g.LoggedUSD }),
		newColumn("Unlogged", func(g Group) *float64 { return g.UnloggedUSD }),
		newColumn("Unseen", func(g Group) *float64 { return g.UnseenUSD }),
		newColumn("Price difference", func(g Group) *float64 { return g.PriceDifferenceUSD }))
}
