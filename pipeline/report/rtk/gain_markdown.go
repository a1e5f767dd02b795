package rtk

import (
	"time"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
)

const noRunsMessage render.Markdown = "No runs of rtk match. Run `ingest` to read its history, or widen the filters."

// WriteMarkdown implements report.Report.
func (g *GainReport) WriteMarkdown(d *render.Document) {
	d.Title("What rtk saved")
	if g.total.Commands == 0 {
		d.Paragraph(noRunsMessage)
	} else {
		g.writeSummary(d)
		g.writeTables(d)
	}
	if g.options.ShowFailures {
		g.failures.write(d)
	}
}

func (g *GainReport) writeSummary(d *render.Document) {
	total := g.total
	effect, tokens, pct := "kept about **%s tokens** out of", total.CappedSaved, total.CappedPct
	if tokens < 0 {
		effect, tokens, pct = "**added about %s tokens** to", -tokens, -pct
	}
	d.Paragraph(
		render.Textf("In %s, rtk "+effect+" the agent's context, or %s of the %s that the agent would have read.",
			render.FormatPlural(total.Commands, "run"), render.FormatTokens(tokens), render.FormatPercent(pct), render.FormatTokens(total.CappedInput)),
		render.Textf("For the same runs, `rtk gain` reports %s (%s) in rtk 1.x, and %s (%s) in rtk 0.x.",
			render.FormatTokens(g.recent.SavedTokens), render.FormatPercent(g.recent.SavingsPct), render.FormatTokens(total.SavedTokens), render.FormatPercent(total.SavingsPct)))
	d.Bullets(
		report.IncludeIf(total.Oversized > 0, render.Textf("%s printed more than the %s tokens at which the agent truncates output. "+
			"rtk 0.x counts the excess as saved, and rtk 1.x excludes large runs.", render.FormatPlural(total.Oversized, "run"), render.FormatCount(g.capTokens))),
		report.IncludeIf(total.Grew > 0, render.Textf("In %s the output grew. rtk's totals do not subtract that.", render.FormatPlural(total.Grew, "run"))),
		report.IncludeIf(total.ZeroToken > 0, render.Textf("%s logged no tokens, as when rtk passes output through.", render.FormatPlural(total.ZeroToken, "run"))),
		report.IncludeIf(g.recalledTokens != nil, render.Textf("The agent later fetched %s tokens of the removed output, which no figure subtracts.",
			render.FormatOptional(g.recalledTokens, render.FormatTokens))),
		"All figures are estimates: tokens are bytes divided by four, and retries are not detected.",
		"A run names no agent or model, so `--source` and `--model` do not apply.")
}

func (g *GainReport) writeTables(d *render.Document) {
	if len(g.options.Periods) == 0 {
		d.Section("By command")
		render.Table(d, g.listTopCommands(func(c gainCommand) int64 { return c.CappedSaved }),
			newGainColumns(render.NewTextColumn("Command", func(c gainCommand) string { return c.Label }))...)
		d.Paragraph(report.IncludeIf(len(g.commands) > gainListLength, render.Textf("These are the top %d of %s; the view `gain_by_command` has all.",
			gainListLength, render.FormatPlural(len(g.commands), "command"))))
	}
	total := g.total
	total.Label = "Total"
	for _, kind := range g.options.Periods {
		d.Section(kind.Title)
		render.Table(d, append(report.FilterByKind(g.periods, kind.Name), total), append(
			newGainColumns(render.NewTextColumn(kind.Header, func(p gainPeriod) string { return p.Label })),
			render.NewNumberColumn("rtk 1.x", func(p gainPeriod) string { return render.FormatTokens(p.RecentSavedTokens) }))...)
	}
	if g.options.ShowGraph {
		g.writeGraph(d)
	}
	if g.options.ShowHistory {
		g.writeHistory(d)
	}
	if g.options.ShowQuota {
		g.writeQuota(d)
	}
}

func (t GainTotals) getTotals() GainTotals { return t }

func newGainColumns[T interface{ getTotals() GainTotals }](label render.Column[T]) []render.Column[T] {
	newColumn := func(header string, formatCell func(GainTotals) string) render.Column[T] {
		return render.NewNumberColumn(header, func(row T) string { return formatCell(row.getTotals()) })
	}
	return []render.Column[T]{
		label,
		newColumn("Runs", func(t GainTotals) string { return render.FormatCount(t.Commands) }),
		newColumn("Saved", func(t GainTotals) string { return render.FormatTokens(t.CappedSaved) }),
		newColumn("Share", func(t GainTotals) string { return render.FormatPercent(t.CappedPct) }),
		newColumn("Raw", func(t GainTotals) string { return render.FormatTokens(t.InputTokens) }),
		newColumn("Filtered", func(t GainTotals) string { return render.FormatTokens(t.OutputTokens) }),
		newColumn("Mean time", func(t GainTotals) string {
			if t.TotalTimeMS == 0 {
				return "" // rtk before 0.7.1 logs no duration
			}
			return (time.Duration(t.AvgTimeMS) * time.Millisecond).String()
		}),
		newColumn("rtk 0.x", func(t GainTotals) string { return render.FormatTokens(t.SavedTokens) }),
	}
}

func (g *GainReport) writeGraph(d *render.Document) {
	days := g.listGraphDays()
	var maxSaved int64
	for _, day := range days {
		maxSaved = max(maxSaved, day.CappedSaved)
	}
	d.Section("The last " + render.FormatPlural(len(days), "day") + " with runs")
	render.Table(d, days,
		render.NewTextColumn("Day", func(p gainPeriod) string { return p.Label }),
		render.NewNumberColumn("Saved", func(p gainPeriod) string { return render.FormatTokens(p.CappedSaved) }),
		render.NewTextColumn("", func(p gainPeriod) string { return render.FormatBar(float64(p.CappedSaved), float64(maxSaved), 40) }),
		render.NewNumberColumn("rtk 1.x", func(p gainPeriod) string { return render.FormatTokens(p.RecentSavedTokens) }))
}

func (g *GainReport) writeHistory(d *render.Document) {
	d.Section("The newest runs")
	render.Table(d, g.history,
		render.NewTextColumn("Time", func(r gainRun) string { return report.FormatDateTime(r.OccurredAt) }),
		render.NewTextColumn("Command", func(r gainRun) string { return r.Label }),
		render.NewNumberColumn("Saved", func(r gainRun) string { return render.FormatTokens(r.CappedSaved) }),
		render.NewNumberColumn("rtk's count", func(r gainRun) string { return render.FormatTokens(r.Saved) }),
		render.NewNumberColumn("rtk's share", func(r gainRun) string { return render.FormatPercent(r.Pct) + " " + r.Marker }))
	d.Paragraph("As in rtk, ▲ marks a large share and ■ a medium one.")
}

func (g *GainReport) writeQuota(d *render.Document) {
	months, all := g.quota[:len(g.quota)-1], g.quota[len(g.quota)-1]
	d.Section("Compared with the quota of the " + all.Tier + " plan")
	render.Table(d, months,
		render.NewTextColumn("Month", func(q gainQuota) string { return *q.Month }),
		render.NewNumberColumn("Saved", func(q gainQuota) string { return render.FormatTokens(q.CappedSaved) }),
		render.NewNumberColumn("Of the quota", func(q gainQuota) string { return render.FormatOptional(q.CappedQuotaPct, render.FormatPercent) }),
		render.NewNumberColumn("By rtk 0.x", func(q gainQuota) string { return render.FormatPercent(q.QuotaPct) }))
	d.Textf("The quota of %s tokens a month is rtk's estimate. rtk 0.x divides its whole history by one month's quota, and reports %s.",
		render.FormatTokens(all.MonthlyTokens), render.FormatPercent(all.QuotaPct))
}

func (f gainFailures) write(d *render.Document) {
	d.Section("Parse failures")
	if f.Total == 0 {
		d.Paragraph("rtk logged no parse failures.")
		return
	}
	d.Textf("rtk could not parse %s, and recovered from %s of them by running the command unfiltered.",
		render.FormatPlural(f.Total, "command line"), render.FormatOptional(f.RecoveryRate, render.FormatPercent))
	render.Table(d, f.Top,
		render.NewTextColumn("Command", func(c failedCommand) string { return report.FormatName(c.Command) }),
		render.NewNumberColumn("Failures", func(c failedCommand) string { return render.FormatCount(c.Count) }),
		render.NewNumberColumn("Recovered", func(c failedCommand) string { return render.FormatOptional(c.RecoveryRate, render.FormatPercent) }))
	render.Table(d, f.Recent,
		render.NewTextColumn("Newest", func(r failedRun) string { return report.FormatDateTime(r.OccurredAt) }),
		render.NewTextColumn("Command", func(r failedRun) string { return report.FormatName(r.Command) }),
		render.NewTextColumn("Recovered", func(r failedRun) string { return map[bool]string{true: "yes", false: "no"}[r.Recovered] }))
}
