package limits

import (
	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
)

// WriteMarkdown implements report.Report.
func (r *Report) WriteMarkdown(d *render.Document) {
	d.Title("Plan limits")
	if r.WindowCount == 0 {
		d.Paragraph("No reading of a limit matches. Codex logs readings under a ChatGPT plan, and Claude Code logs one when a limit rejects a request.")
		return
	}
	render.Table(d, r.Windows,
		render.NewTextColumn("Limit", Window.FormatLabel),
		render.NewTextColumn("Plan", func(w Window) string { return w.PlanType }),
		render.NewTextColumn("Resets", Window.formatReset),
		render.NewTextColumn("Last reading", func(w Window) string { return report.FormatDateTime(w.LastReadingAt) }),
		render.NewNumberColumn("Used", func(w Window) string { return render.FormatOptional(w.UsedPct, FormatShare) }),
		render.NewNumberColumn("Peak", func(w Window) string { return render.FormatOptional(w.PeakPct, FormatShare) }),
		render.NewNumberColumn("Value of 1%", func(w Window) string { return render.FormatOptional(w.USDPerPct, render.FormatUSD) }))
	d.Paragraph(report.FormatTruncationNote(len(r.Windows), r.WindowCount, render.FormatPlural(r.WindowCount, "window")),
		"Claude Code logs only the windows in which it was blocked; `report blocks` lists the others.")
	r.writeBlockedWindows(d)
	r.writeWeeklyValues(d)
}

// FormatShare formats the used share of a limit, which the clients log as a whole number.
func FormatShare(pct float64) string { return render.FormatCount(int64(pct)) + "%" }

func (w Window) formatReset() string {
	if w.IsActive {
		return report.FormatDateTime(w.ResetsAt) + " (open)"
	}
	return report.FormatDateTime(w.ResetsAt)
}

func (r *Report) writeBlockedWindows(d *render.Document) {
	d.Section("When you were blocked")
	if len(r.BlockedWindows) == 0 {
		d.Paragraph("No logged limit was reached.")
		return
	}
	render.Table(d, r.BlockedWindows,
		render.NewTextColumn("Limit", Window.FormatLabel),
		render.NewTextColumn("Reached", func(w Window) string { return render.FormatOptional(w.BlockedAt, report.FormatDateTime) }),
		render.NewTextColumn("Resets", Window.formatReset),
		render.NewNumberColumn("Time until reset", func(w Window) string { return render.FormatOptional(w.BlockedMinutes, report.FormatMinutes) }))
}

func (r *Report) writeWeeklyValues(d *render.Document) {
	if len(r.WeeklyValues) == 0 {
		return
	}
	d.Section("What 1% of a limit buys")
	render.Table(d, r.WeeklyValues,
		render.NewTextColumn("Limit", WeeklyValue.FormatLabel),
		render.NewTextColumn("Plan", func(v WeeklyValue) string { return v.PlanType }),
		render.NewTextColumn("Week of", func(v WeeklyValue) string { return v.Week.String() }),
		render.NewNumberColumn("Windows", func(v WeeklyValue) string { return render.FormatCount(v.WindowCount) }),
		render.NewNumberColumn("Measured use", func(v WeeklyValue) string { return FormatShare(v.MeasuredPct) }),
		render.NewNumberColumn("Its value", func(v WeeklyValue) string { return render.FormatUSD(v.MeasuredUSD) }),
		render.NewNumberColumn("Value of 1%", func(v WeeklyValue) string { return render.FormatUSD(v.USDPerPct) }))
	d.Paragraph("These are estimates. Use of the account that is not in the lake, such as chat or another machine, makes them too low.", report.ListPriceNote)
}
