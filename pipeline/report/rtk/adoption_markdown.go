package rtk

import (
	"slices"

	"github.com/tokenlake/tokenlake/pipeline/calendar"
	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
)

// WriteMarkdown implements report.Report.
func (a *AdoptionReport) WriteMarkdown(d *render.Document) {
	switch {
	case a.total.Calls == 0:
		d.Title("Shell calls through rtk")
		d.Paragraph("No shell calls match. Run `ingest` to fill the lake, or widen the filters.")
	case a.estimate.Verdict == verdictInstalled:
		a.writeAdoptionPage(d)
	default:
		a.writeEstimatePage(d)
	}
}

// writeEstimatePage writes the page for a user without rtk.
func (a *AdoptionReport) writeEstimatePage(d *render.Document) {
	e := a.estimate
	d.Title("Should you install rtk?")
	answer, hasAnswer := map[string]string{verdictInstall: "It is worth a trial.", verdictSkip: "Probably not."}[e.Verdict]
	if hasAnswer {
		d.Textf("**%s** It would have saved up to about **%s**, or %s of the %s spent.",
			answer, render.FormatUSD(*e.SavedUSD), render.FormatPercent(*e.SavedPct), render.FormatUSD(*e.SpendUSD))
		d.Textf("From %s to %s, the output of %s cost %s, including its rereads by later calls. rtk would have shortened %s of them, whose output cost %s.",
			render.FormatOptional(e.FirstDate, calendar.Date.String), render.FormatOptional(e.LastDate, calendar.Date.String), render.FormatPlural(a.total.Calls, "shell call"),
			render.FormatUSD(*e.ShellOutputUSD), render.FormatCount(e.CandidateCalls), render.FormatUSD(*e.CandidateOutputUSD))
	} else {
		d.Textf("**There is no estimate in dollars**, because no priced call read this output. rtk would have shortened %s of %s, by up to about %s tokens.",
			render.FormatCount(e.CandidateCalls), render.FormatPlural(a.total.Calls, "shell call"), render.FormatTokens(e.SavedTokens))
	}
	a.writeCandidates(d)
	a.writePeriods(d, a.options.Periods)
	d.Paragraph("The estimate uses the percentage that rtk claims for each command, and assumes that the agent never needs the removed text.",
		"rtk does not shorten file reads, here-documents or most pipelines.", report.IncludeIf(hasAnswer, report.ListPriceNote))
}

func (a *AdoptionReport) writeAdoptionPage(d *render.Document) {
	d.Title("Shell calls through rtk")
	a.writeSummary(d)
	if len(a.candidates) > 0 {
		d.Section("Commands that were not routed")
		a.writeCandidates(d)
		d.Paragraph("The savings use the percentages that rtk claims, and an unknown call may have been filtered already.")
	}
	a.writePeriods(d, report.PeriodsOrDefault(a.options.Periods, report.Weekly))
	a.writeSessions(d)
	d.Bullets(
		"Routed: a hook rewrote the call to use rtk, or the agent typed `rtk`.",
		"Missed: the hook can rewrite the command, but it declined or `RTK_DISABLED` was set.",
		"Unknown: the hook can rewrite the command, and no log records what ran.",
		"Ineligible: the hook cannot rewrite the command. Adoption excludes these calls.",
		"rtk's figure: the share of command segments that match a rule, whether or not rtk ran.")
}

func (a *AdoptionReport) writePeriods(d *render.Document, kinds []report.PeriodKind) {
	for _, kind := range kinds {
		d.Section(kind.Title)
		render.Table(d, append(a.listPeriods(kind), labeledAdoption{"Total", a.total}),
			newAdoptionColumns(render.NewTextColumn(kind.Header, func(p labeledAdoption) string { return report.FormatName(p.Label) }))...)
	}
}

func (a *AdoptionReport) writeSummary(d *render.Document) {
	t := a.total
	var headline, classic render.Markdown
	switch {
	case t.AdoptionPct == nil:
		headline = "rtk's hook can rewrite none of these calls."
	case t.Routed == 0:
		headline = "**No call is known to have gone through rtk.**"
	case t.Unknown > 0:
		headline = render.Textf("**At least %s** of the calls that rtk can filter went through it.", render.FormatPercent(*t.AdoptionPct))
	default:
		headline = render.Textf("**%s** of the calls that rtk can filter went through it.", render.FormatPercent(*t.AdoptionPct))
	}
	if a.classic.AveragePct != nil {
		classic = render.Textf("rtk's own figure is %s, over the last %s of Claude Code.",
			render.FormatPercent(*a.classic.AveragePct), render.FormatPlural(len(a.classic.Sessions), "session"))
	}
	d.Paragraph(headline, render.Textf("Of %s: %s routed, %s missed, %s unknown, %s ineligible.", render.FormatPlural(t.Calls, "shell call"),
		render.FormatCount(t.Routed), render.FormatCount(t.Missed), render.FormatCount(t.Unknown), render.FormatCount(t.Ineligible)), classic)
	if t.DisabledWarning {
		d.Textf("**Warning:** %s (%s) disabled rtk with `RTK_DISABLED`. Check whether an instruction file tells the agent to set it.",
			render.FormatPlural(t.DisabledCalls, "call"), render.FormatOptional(t.DisabledPct, render.FormatPercent))
	}
}

func (a *AdoptionReport) writeCandidates(d *render.Document) {
	if len(a.candidates) == 0 {
		return
	}
	type row = routingCandidate
	listed := report.LimitRows(a.candidates, a.options.Top)
	columns := []render.Column[row]{
		render.NewTextColumn("Command", func(c row) string { return c.Command }),
		render.NewNumberColumn("Calls", func(c row) string { return render.FormatCount(c.Calls) }),
		render.NewNumberColumn("Output", func(c row) string { return render.FormatOptional(c.OutputBytes, render.FormatBytes) }),
		render.NewNumberColumn("Its cost", func(c row) string { return render.FormatOptional(c.OutputUSD, render.FormatUSD) }),
		render.NewNumberColumn("Tokens to save", func(c row) string { return render.FormatOptional(c.EstimatedTokens, render.FormatTokens) }),
		render.NewNumberColumn("Saving", func(c row) string { return render.FormatOptional(c.EstimatedUSD, render.FormatUSD) }),
	}
	if a.total.Missed > 0 {
		columns = slices.Insert(columns, 2, render.NewNumberColumn("Missed", func(c row) string { return render.FormatCount(c.Missed) }))
	}
	render.Table(d, listed, columns...)
	d.Paragraph("A chain of commands is listed under the first one that rtk shortens.",
		report.FormatTruncationNote(len(listed), len(a.candidates), render.FormatPlural(len(a.candidates), "command")))
}

func (a *AdoptionReport) writeSessions(d *render.Document) {
	type row = adoptionSession
	sessions := report.LimitRows(a.sessions, a.options.Top)
	d.Section("Latest sessions")
	render.Table(d, sessions, newAdoptionColumns(
		render.NewTextColumn("Session", report.NewSessionLabeler(sessions, func(s row) string { return s.SessionID })),
		render.NewTextColumn("Last call", func(s row) string { return render.FormatOptional(s.LastCallAt, report.FormatDateTime) }),
		render.NewTextColumn("Source", func(s row) string { return s.Source }),
		render.NewTextColumn("Project", report.NewProjectLabeler(sessions, func(s row) string { return s.Project })))...)
	d.Paragraph(report.FormatTruncationNote(len(sessions), len(a.sessions), render.FormatPlural(len(a.sessions), "session")))
}

func (a Adoption) getAdoption() Adoption { return a }

func newAdoptionColumns[T interface{ getAdoption() Adoption }](labels ...render.Column[T]) []render.Column[T] {
	return append(labels,
		render.NewNumberColumn("Routed", func(row T) string { return render.FormatCount(row.getAdoption().Routed) }),
		render.NewNumberColumn("Missed", func(row T) string { return render.FormatCount(row.getAdoption().Missed) }),
		render.NewNumberColumn("Unknown", func(row T) string { return render.FormatCount(row.getAdoption().Unknown) }),
		render.NewNumberColumn("Ineligible", func(row T) string { return render.FormatCount(row.getAdoption().Ineligible) }),
		render.NewNumberColumn("Adoption", func(row T) string { return render.FormatOptional(row.getAdoption().AdoptionPct, render.FormatPercent) }),
		render.NewNumberColumn("rtk's figure", func(row T) string {
			return render.FormatOptional(row.getAdoption().EligibilityPct, render.FormatPercent)
		}))
}
