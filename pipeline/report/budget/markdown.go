package budget

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
)

// WriteMarkdown implements report.Report.
func (r *Report) WriteMarkdown(d *render.Document) {
	d.Title("Budget")
	if !r.isConfigured {
		d.Paragraph("No budget is set. Give one such as `--limit 50/week`, or add this to the config file:")
		d.Code("[[budgets]]", `period = "week"`, "limit_usd = 50")
		return
	}
	r.WriteStatus(d, 12)
	d.Paragraph(report.ListPriceNote)
}

// WriteStatus adds the limits and plans to d, with at most perBudget rows for each.
func (r *Report) WriteStatus(d *render.Document, perBudget int) {
	if len(r.Limits) > 0 {
		d.Paragraph(r.DescribeLimits())
		writeLimits(d, r.Limits, perBudget)
	}
	var plans []render.Markdown
	for _, plan := range r.Plans {
		plans = append(plans, plan.describePlan())
	}
	d.Bullets(plans...)
	if len(r.Limits)+len(r.Plans) == 0 {
		d.Paragraph("No budget applies: these days have not begun, or `--source` excludes it.")
	}
}

func writeLimits(d *render.Document, all []Status, perBudget int) {
	shown := selectMostUsed(all, perBudget)
	getSubject := newSubjectLabeler(shown)
	columns := []render.Column[Status]{
		render.NewTextColumn("Period", Status.formatPeriod),
		render.NewTextColumn("For", getSubject),
		render.NewNumberColumn("Limit", func(status Status) string { return render.FormatUSD(status.LimitUSD) }),
		render.NewNumberColumn("Spent", Status.formatSpent),
		render.NewNumberColumn("Used", func(status Status) string { return render.FormatOptional(status.UsedPct, render.FormatPercent) }),
		render.NewTextColumn("Level", func(status Status) string { return status.Level }),
	}
	if slices.ContainsFunc(shown, func(status Status) bool { return status.ProjectedUSD != nil }) {
		columns = append(columns, render.NewNumberColumn("By its end", func(status Status) string { return render.FormatOptional(status.ProjectedUSD, render.FormatUSD) }))
	}
	columns = append(columns, render.NewTextColumn("Runs out", func(status Status) string {
		if status.LimitReachedAt == nil {
			return ""
		}
		return report.FormatDateTime(*status.LimitReachedAt)
	}))
	var notes []render.Markdown
	if len(shown) < len(all) {
		notes = append(notes, render.Textf("These are the %d most used of %s; `--format json` has all.", len(shown), render.FormatCount(len(all))))
	}
	if slices.ContainsFunc(shown, func(status Status) bool { return status.ProjectedUSD != nil }) {
		notes = append(notes, "A projection assumes that the period's pace so far holds.")
	}
	if slices.ContainsFunc(shown, func(status Status) bool { return status.CoveragePct < 100 }) {
		columns = append(columns, render.NewNumberColumn("Priced", func(status Status) string { return render.FormatPercent(status.CoveragePct) }))
		notes = append(notes, "Where not every token is priced, more may have been spent than is shown; `report coverage` says why.")
	}
	render.Table(d, shown, columns...)
	d.Paragraph(notes...)
}

// selectMostUsed keeps each budget's most used rows, in their order.
func selectMostUsed(rows []Status, perBudget int) []Status {
	used := func(status Status) float64 { return *cmp.Or(status.UsedPct, new(0.0)) }
	byUse := slices.Clone(rows)
	slices.SortStableFunc(byUse, func(a, b Status) int { return cmp.Compare(used(b), used(a)) })
	kept, counts := map[Status]bool{}, map[int]int{}
	for _, status := range byUse {
		counts[status.Budget]++
		kept[status] = counts[status.Budget] <= perBudget
	}
	return slices.DeleteFunc(slices.Clone(rows), func(status Status) bool { return !kept[status] })
}

// DescribeLimits returns text that states how many limits are exceeded, or will be.
func (r *Report) DescribeLimits() render.Markdown {
	var exceededCount, projectedCount int
	for _, status := range r.Limits {
		if status.isExceeded() {
			exceededCount++
		} else if status.LimitReachedAt != nil {
			projectedCount++
		}
	}
	verdict := render.Markdown("No limit is exceeded.")
	if exceededCount > 0 {
		verdict = render.Textf("**%s exceeded.**", render.FormatPlural(exceededCount, "limit"))
	}
	if projectedCount > 0 {
		verdict += render.Textf(" At this pace, %s will run out early.", render.FormatPlural(projectedCount, "limit"))
	}
	return verdict
}

func (status Status) formatPeriod() string {
	switch status.Period {
	case "day":
		return "day " + status.Start.String()
	case "week":
		return "week " + status.Start.ISOWeek()
	case "month":
		return "month " + status.Start.Format("2006-01")
	default:
		return status.Period
	}
}

func (status Status) formatSpent() string {
	if status.SpentUSD == nil {
		return "unpriced"
	}
	return render.FormatUSD(*status.SpentUSD)
}

// newSubjectLabeler returns a function that names the subject of a row's limit.
func newSubjectLabeler(rows []Status) func(Status) string {
	project := report.NewProjectLabeler(rows, func(status Status) string { return status.Project })
	session := report.NewSessionLabeler(rows, func(status Status) string { return status.SessionID })
	return func(status Status) string {
		var parts []string
		if status.User != "" {
			parts = append(parts, status.User)
		}
		if status.Project != "" {
			parts = append(parts, project(status))
		}
		if status.Source != "" {
			parts = append(parts, status.Source)
		}
		if status.SessionID != "" {
			parts = append(parts, session(status))
		}
		if len(parts) == 0 && status.Period == "session" {
			return "no session ran"
		}
		return cmp.Or(strings.Join(parts, ", "), "all")
	}
}

func (status Status) describePlan() render.Markdown {
	name := strings.TrimSpace(status.Source + " plan")
	owner := "Your"
	if status.User != "" {
		owner = status.User + "'s"
	}
	text := render.Textf("%s %s of %s, %s: ", owner, name, render.FormatUSD(status.LimitUSD), status.Start.Format("January 2006"))
	if status.SpentUSD == nil {
		return text + "none of the use has a price."
	}
	text += render.Textf("the use is worth %s at list prices, %s of the plan's price", render.FormatUSD(*status.SpentUSD), render.FormatPercent(*status.UsedPct))
	if status.CoveragePct < 100 {
		text += render.Textf(", with %s of the tokens priced", render.FormatPercent(status.CoveragePct))
	}
	if status.ProjectedUSD != nil {
		text += render.Textf("; at this pace, %s by the month's end", render.FormatUSD(*status.ProjectedUSD))
	}
	return text + "."
}
