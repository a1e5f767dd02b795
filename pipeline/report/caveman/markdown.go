package caveman

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
)

// WriteMarkdown implements report.Report.
func (r *Report) WriteMarkdown(d *render.Document) {
	d.Title("Does caveman pay?")
	if r.Total.Sessions == 0 {
		d.Paragraph("No session with a caveman record matches. `ingest` reads caveman's mode log, flags and history",
			"from Claude Code's directory; run it, or widen the filters.")
		r.writeClassic(d)
		r.writeMemory(d)
		return
	}
	verdict, explanation := r.describeVerdict()
	d.Paragraph(render.Textf("**%s**", verdict),
		render.Textf("%s", joinSentences(explanation, r.describeEvidence("your sessions"), r.Total.describeBreakEven())))
	if r.Total.Verdict != verdictUnused {
		r.writeBalance(d)
	}
	r.writeClassic(d)
	r.writeMemory(d)
	d.Section("By mode")
	writeTotalsTable(d, r.Modes, render.NewTextColumn("Mode", func(m ModeTotals) string { return formatMode(m.Mode) }))
	r.writeObserved(d)
	for _, kind := range report.PeriodsOrDefault(r.options.Periods, report.Weekly) {
		periods := slices.DeleteFunc(report.FilterByKind(r.Periods, kind.Name), func(p PeriodTotals) bool { return p.Verdict == verdictUnused })
		if len(periods) > 0 {
			d.Section(kind.Title)
			writeTotalsTable(d, periods, render.NewTextColumn(kind.Header, func(p PeriodTotals) string { return report.FormatName(p.Label) }))
		}
	}
	r.writeSessions(d)
}

func (r *Report) writeBalance(d *render.Document) {
	t := r.Total
	type row struct{ name, tokens, dollars string }
	render.Table(d, []row{
		{"Output saved (estimate)", render.FormatOptional(t.SavedTokens, render.FormatCount), render.FormatOptional(t.SavedUSD, render.FormatUSD)},
		{"Input added by the rules", render.FormatOptional(t.OverheadTokens, render.FormatCount), render.FormatOptional(t.OverheadUSD, render.FormatUSD)},
		{"Net", render.FormatOptional(t.NetTokens, formatSignedCount), render.FormatOptional(t.NetUSD, render.FormatSignedUSD)},
	},
		render.NewTextColumn("", func(r row) string { return r.name }),
		render.NewNumberColumn("Tokens", func(r row) string { return r.tokens }),
		render.NewNumberColumn("Dollars", func(r row) string { return r.dollars }))
	d.Bullets(
		render.Textf("caveman was on for %s of %s responses, in %s.",
			render.FormatOptional(t.ActiveResponses, render.FormatCount), render.FormatOptional(t.Responses, render.FormatCount), render.FormatPlural(t.ActiveSessions, "session")),
		render.Textf("%s", r.describeRuleSize()),
		render.Textf("%s", joinSentences(t.describeUnestimated(), t.describeUnpriced())),
		report.IncludeIf(t.Verdict == verdictPays && *t.NetTokens < 0,
			"A loss in tokens can be a gain in dollars, because the rules are mostly cached input and the saving is output."),
		report.IncludeIf(t.ObservedResponses > 0 && t.AssumedNetUSD != nil, render.Textf("At the assumed %s of prose (`--ratio`), the net would be %s.",
			r.formatAssumedRatio(), render.FormatOptional(t.AssumedNetUSD, render.FormatSignedUSD))),
		report.IncludeIf(t.AllOutputSavedTokens != nil, render.Textf(
			"Applying %s to all output, as caveman once did, would credit it with %s tokens%s. That includes code and reasoning, which it does not shorten.",
			r.formatAssumedRatio(), render.FormatOptional(t.AllOutputSavedTokens, render.FormatCount),
			report.IncludeIf(t.AllOutputNetUSD != nil, render.Textf(" and a net of %s", render.FormatOptional(t.AllOutputNetUSD, render.FormatSignedUSD))))),
		report.IncludeIf(t.HistorySessions > 0, render.Textf("For %s, only caveman's history exists, which has neither prose sizes nor prices.",
			render.FormatPlural(t.HistorySessions, "session"))),
		report.IncludeIf(t.OverheadUSD != nil, report.ListPriceNote))
}

func (r *Report) writeClassic(d *render.Document) {
	c := r.Classic
	if c == nil || c.SavedUSD == nil {
		return // later versions of caveman report no saving
	}
	d.Paragraph(
		render.Textf("caveman's own figure, from the %s in its history, is %s tokens saved (%s).",
			render.FormatPlural(c.Sessions, "session"), render.FormatCount(c.SavedTokens), render.FormatUSD(*c.SavedUSD)),
		report.IncludeIf(c.NetTokens != nil, render.Textf("Its net is %s tokens.", render.FormatOptional(c.NetTokens, formatSignedCount))),
		"It charges the rules even when it is off, and its older versions count a response once per transcript line.")
}

func (r *Report) writeMemory(d *render.Document) {
	if r.Memory != nil {
		d.Textf("Compressing %s saves about %s input tokens at the start of each session, which the net does not include.",
			render.FormatPlural(r.Memory.Files, "memory file"), render.FormatCount(r.Memory.SavedTokens))
	}
}

func (r *Report) writeObserved(d *render.Document) {
	if len(r.Observed) == 0 {
		return
	}
	type row = ObservedEffect
	d.Section("Observed effect")
	formatMean := func(tokens float64) string { return render.FormatCount(int64(math.Round(tokens))) }
	render.Table(d, r.Observed,
		render.NewTextColumn("Model", func(e row) string { return report.FormatName(e.Model) }),
		render.NewTextColumn("Measure", row.formatMeasure),
		render.NewNumberColumn("Sessions on/off", func(e row) string {
			return render.FormatCount(e.OnSessions) + " / " + render.FormatCount(e.OffSessions)
		}),
		render.NewNumberColumn("Responses on/off", func(e row) string {
			return render.FormatCount(e.OnResponses) + " / " + render.FormatCount(e.OffResponses)
		}),
		render.NewNumberColumn("Mean tokens on/off", func(e row) string {
			return render.FormatOptional(e.OnMeanTokens, formatMean) + " / " + render.FormatOptional(e.OffMeanTokens, formatMean)
		}),
		render.NewNumberColumn("Reduction (95% interval)", row.formatReduction),
		render.NewTextColumn("Finding", func(e row) string { return e.Finding }))
	d.Paragraph("This is observational, not an experiment: you chose when to turn caveman on, and the work may have differed.",
		"An estimate needs several sessions with caveman on and several with it off.")
}

func (r *Report) writeSessions(d *render.Document) {
	if len(r.Sessions) == 0 {
		return
	}
	type row = SessionTotals
	d.Section("By session")
	writeTotalsTable(d, r.Sessions,
		render.NewTextColumn("Session", report.NewSessionLabeler(r.Sessions, func(s row) string { return s.SessionID })),
		render.NewTextColumn("Started", func(s row) string { return render.FormatOptional(s.StartedAt, report.FormatDateTime) }),
		render.NewTextColumn("Modes", row.formatModes),
		render.NewTextColumn("Basis", func(s row) string { return s.Basis }))
	d.Paragraph(report.FormatTruncationNote(len(r.Sessions), r.Total.ActiveSessions, render.FormatPlural(r.Total.ActiveSessions, "session")+" with caveman on"))
}

func (t Totals) getTotals() Totals { return t }

func (e Evidence) getProseTokens() *int64 { return e.ProseTokens }

// totalsRow is a row that embeds Totals and Evidence.
type totalsRow interface {
	getTotals() Totals
	getProseTokens() *int64
}

func writeTotalsTable[T totalsRow](d *render.Document, rows []T, labels ...render.Column[T]) {
	newColumn := func(header string, formatCell func(Totals) string) render.Column[T] {
		return render.NewNumberColumn(header, func(row T) string { return formatCell(row.getTotals()) })
	}
	render.Table(d, rows, append(labels,
		newColumn("Responses", func(t Totals) string { return render.FormatOptional(t.Responses, render.FormatCount) }),
		render.NewNumberColumn("Prose", func(row T) string { return render.FormatOptional(row.getProseTokens(), render.FormatTokens) }),
		newColumn("Saved", func(t Totals) string { return render.FormatOptional(t.SavedTokens, render.FormatTokens) }),
		newColumn("Rules", func(t Totals) string { return render.FormatOptional(t.OverheadTokens, render.FormatTokens) }),
		newColumn("Net", func(t Totals) string { return render.FormatOptional(t.NetUSD, render.FormatSignedUSD) }),
		newColumn("Break-even", func(t Totals) string { return render.FormatOptional(t.BreakEvenRatio, formatRatio) }))...)
}

func (s SessionTotals) formatModes() string {
	labels := report.MapRows(slices.Sorted(maps.Keys(s.OutputByMode)), formatMode)
	if s.UnattributedTokens > 0 {
		labels = append(labels, "unattributed")
	}
	return strings.Join(labels, ", ")
}

func formatMode(mode string) string {
	if mode == "none" {
		return "off"
	}
	return mode
}

func formatSignedCount(count int64) string {
	if count < 0 {
		return render.FormatCount(count)
	}
	return "+" + render.FormatCount(count)
}
