package periodic

import (
	"cmp"
	"slices"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/report/usage"
)

const maxListedGroups = 10

var scopeTitles = map[string]string{
	"main": "Main thread", "subagent": "Subagents", "auxiliary": "Auxiliary calls", "unlogged": "Unlogged calls",
}

func formatKey(group Group) string { return report.FormatName(group.Key) }

func formatShare(pct *float64) string {
	if pct == nil || *pct == 0 {
		return ""
	}
	return render.FormatPercent(*pct)
}

func (r *Report) writeTimeSeries(d *render.Document) {
	if !r.Total.isEmpty() {
		d.Section("Days")
		d.Chart(r.newDaysChart())
		writeBarTable(d, r.Days, "Day", func(day Group) string { return day.FirstDay.Format("Mon 2 Jan") })
	}
	if len(r.Trend) > 1 {
		d.Section("Trend")
		d.Chart(r.newTrendChart())
		writeBarTable(d, r.Trend, report.Capitalize(r.options.Unit.name), func(group Group) string { return report.FormatWeek(group.Key) })
	}
}

func (r *Report) writeGroupTables(d *render.Document) {
	writeGroupTable(d, "People", "User", r.Users, formatKey, render.NewTextColumn("Data until", func(user Group) string {
		return r.dataUntil[user.Key]
	}))
	writeGroupTable(d, "Cost centers", "Cost center", r.CostCenters, formatKey)
	if len(r.Sources) > 1 {
		writeGroupTable(d, "Agents", "Source", r.Sources, formatKey)
	}
	writeGroupTable(d, "Models", "Model", r.Models, formatKey)
	writeGroupTable(d, "Projects", "Project", r.Projects, report.NewProjectLabeler(r.Projects, getKey))
	d.Section("Most expensive sessions")
	usage.WriteSessions(d, r.TopSessions)
	r.writeTokenKinds(d)
	if slices.ContainsFunc(r.Scopes, func(scope Group) bool { return scope.Key != "main" }) {
		writeGroupTable(d, "Main thread and subagents", "Made by", r.Scopes, func(scope Group) string { return scopeTitles[scope.Key] })
		d.Paragraph(r.Total.DescribeUnlogged())
	}
}

func newSpendColumns(groups []Group, header string, getLabel func(Group) string) []render.Column[Group] {
	columns := []render.Column[Group]{render.NewTextColumn(header, getLabel), report.NewCallsColumn[Group](), report.NewTokensColumn[Group]()}
	return append(columns, report.NewCostColumns(groups)...)
}

func writeBarTable(d *render.Document, groups []Group, header string, getLabel func(Group) string) {
	var maxUSD float64
	for _, group := range groups {
		maxUSD = max(maxUSD, group.CostOrZero())
	}
	render.Table(d, groups, append(newSpendColumns(groups, header, getLabel),
		render.NewTextColumn("", func(group Group) string { return render.FormatBar(group.CostOrZero(), maxUSD, report.BarWidth) }))...)
}

// writeGroupTable adds a section with the most expensive groups, unless there are none.
func writeGroupTable(d *render.Document, title, header string, groups []Group, getLabel func(Group) string, extraColumns ...render.Column[Group]) {
	if len(groups) == 0 {
		return
	}
	d.Section(title)
	listed := report.LimitRows(groups, maxListedGroups)
	render.Table(d, listed, slices.Concat(newSpendColumns(listed, header, getLabel), []render.Column[Group]{
		render.NewNumberColumn("Share", func(group Group) string { return formatShare(group.SharePct) }),
		render.NewNumberColumn("Change", func(group Group) string {
			if group.ChangeUSD == nil {
				return ""
			}
			return render.FormatSignedUSD(*group.ChangeUSD)
		}),
	}, extraColumns)...)
	if len(listed) < len(groups) {
		d.Textf("The other %s cost %s.", render.FormatCount(len(groups)-len(listed)), render.FormatUSD(*cmp.Or(listed[len(listed)-1].FollowingUSD, new(0.0))))
	}
}

func (r *Report) writeTokenKinds(d *render.Document) {
	type kind struct {
		title, count string
		costUSD      float64
		sharePct     *float64
	}
	total := r.Total
	kinds := []kind{
		{"Input, not cached", render.FormatTokens(total.InputTokens), total.InputUSD, total.InputPct},
		{"Cache reads", render.FormatTokens(total.CacheReadTokens), total.CacheReadUSD, total.CacheReadPct},
		{"Cache writes", render.FormatTokens(total.CacheWriteTokens), total.CacheWriteUSD, total.CacheWritePct},
		{"Output", render.FormatTokens(total.OutputTokens), total.OutputUSD, total.OutputPct},
	}
	if total.WebSearchRequests > 0 {
		kinds = append(kinds, kind{"Web searches", render.FormatCount(total.WebSearchRequests), total.WebSearchUSD, total.WebSearchPct})
	}
	if total.ReportedUSD != nil {
		kinds = append(kinds, kind{"Priced by the client, not by kind", "", *total.ReportedUSD, total.ReportedPct})
	}
	d.Section("Tokens and cache")
	render.Table(d, kinds,
		render.NewTextColumn("Kind", func(k kind) string { return k.title }),
		render.NewNumberColumn("Count", func(k kind) string { return k.count }),
		render.NewNumberColumn("Cost", func(k kind) string {
			if k.costUSD == 0 {
				return render.Unknown
			}
			return render.FormatUSD(k.costUSD)
		}),
		render.NewNumberColumn("Share", func(k kind) string { return formatShare(k.sharePct) }))
	if total.CacheHitPct != nil {
		d.Paragraph(render.Textf("The cache served %s of all input.", render.FormatPercent(*total.CacheHitPct)),
			report.IncludeIf(total.CacheSavedUSD > 0,
				render.Textf("Without it the %s would have cost %s more.", r.options.Unit.name, render.FormatUSD(total.CacheSavedUSD))),
			report.IncludeIf(total.CacheSavedUSD < 0,
				render.Textf("Writing to it cost %s more than reading from it saved.", render.FormatUSD(-total.CacheSavedUSD))))
	}
}
