package periodic

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
)

// A change below unchangedPct is described as no change.
const unchangedPct = 3

// summarize returns the opening paragraph.
func (r *Report) summarize() []render.Markdown {
	total, unit := r.Total, r.options.Unit.name
	switch {
	case !r.hasCalls:
		return []render.Markdown{report.NoDataMessage}
	case total.isEmpty() && r.hasFilter:
		return []render.Markdown{render.Textf("No calls match the filters in this %s.", unit)}
	case total.isEmpty():
		return []render.Markdown{render.Textf("No calls were logged this %s.", unit)}
	}
	activity := total.FormatCalls() + " in " + render.FormatPlural(total.Sessions, "session")
	if total.CostUSD == nil {
		return []render.Markdown{render.Textf("The %s had %s and %s tokens, none of which has a price yet.", unit, activity, render.FormatTokens(total.BillingTokens))}
	}
	verb := "cost"
	if r.Unfinished {
		verb = "has so far cost"
	}
	if total.CoveragePct < 99 || total.LowerBoundCalls > 0 {
		verb += " at least"
	}
	return slices.Concat([]render.Markdown{
		render.Textf("The %s %s **%s**, for %s.", unit, verb, total.FormatCost(), activity),
		report.IncludeIf(total.LowerBoundCalls > 0,
			render.Textf("It is a lower bound, because the logs have only an early output count for %s.", render.FormatPlural(total.LowerBoundCalls, "call"))),
	}, r.describeChange())
}

func (r *Report) describeChange() []render.Markdown {
	previous := "the " + r.options.Unit.name + " before"
	if r.Previous == nil {
		return []render.Markdown{render.Textf("It is not compared with %s, because `--since`, here or in an export, excludes part of that time.", previous)}
	}
	if r.Unfinished {
		previous = "the same part of " + previous
	}
	total := r.Total
	if total.ChangePct == nil {
		return []render.Markdown{render.Textf("There is no cost in %s to compare it with.", previous)}
	}
	if math.Abs(*total.ChangePct) < unchangedPct {
		return []render.Markdown{render.Textf("That is about level with %s (%s).", previous, r.Previous.FormatCost())}
	}
	direction, movement := "more", "rise"
	if *total.ChangeUSD < 0 {
		direction, movement = "less", "fall"
	}
	sentences := []render.Markdown{
		render.Textf("That is %s (%s) %s than %s.", render.FormatUSD(math.Abs(*total.ChangeUSD)), formatMagnitude(*total.ChangePct), direction, previous),
	}
	if total.CostPerCallChangePct != nil {
		sentences = append(sentences, render.Textf("There were %s, and the average call cost %s.",
			describeDifference(*total.CallsChangePct, "%s more calls", "%s fewer calls", "about as many calls"),
			describeDifference(*total.CostPerCallChangePct, "%s more", "%s less", "about the same")))
	}
	return append(sentences, r.describeLargestChanges(movement))
}

func describeDifference(changePct float64, increaseFormat, decreaseFormat, unchangedText string) string {
	switch {
	case math.Abs(changePct) < unchangedPct:
		return unchangedText
	case changePct > 0:
		return fmt.Sprintf(increaseFormat, formatMagnitude(changePct))
	default:
		return fmt.Sprintf(decreaseFormat, formatMagnitude(changePct))
	}
}

func formatMagnitude(pct float64) string {
	return render.FormatCount(int64(math.Round(math.Abs(pct)))) + "%"
}

func (r *Report) describeLargestChanges(movement string) render.Markdown {
	var clauses []string
	for _, section := range []string{"project", "model"} {
		group, isFound := r.findLargestChange(section)
		if !isFound {
			continue
		}
		name := report.FormatName(group.Key)
		if section == "project" {
			name = report.NewProjectLabeler(append(slices.Clone(r.Projects), group), getKey)(group)
		}
		opening := "by " + section + ","
		if len(clauses) == 0 {
			opening = "By " + section + ", the largest " + movement + " was"
		}
		clauses = append(clauses, fmt.Sprintf("%s in %s (%s)", opening, name, render.FormatSignedUSD(*group.ChangeUSD)))
	}
	return report.IncludeIf(len(clauses) > 0, render.Textf("%s.", strings.Join(clauses, "; ")))
}

// writeDigest adds one line per subject.
func (r *Report) writeDigest(d *render.Document) {
	const maxListed = 3
	listTop := func(title string, groups []Group, getLabel func(Group) string) render.Markdown {
		items := report.MapRows(report.LimitRows(groups, maxListed), func(group Group) string { return getLabel(group) + " " + group.FormatCost() })
		if len(groups) > maxListed {
			items = append(items, "and "+render.FormatCount(len(groups)-maxListed)+" more")
		}
		return report.IncludeIf(len(items) > 0, render.Textf("%s: %s", title, strings.Join(items, ", ")))
	}
	lines := []render.Markdown{
		listTop("Projects", r.Projects, report.NewProjectLabeler(r.Projects, getKey)),
		listTop("Models", r.Models, formatKey),
		listTop("People", r.Users, formatKey),
	}
	if r.Budget != nil && len(r.Budget.Limits) > 0 {
		lines = append(lines, "Budget: "+r.Budget.DescribeLimits())
	}
	for _, saver := range r.Savers {
		if saver.NetUSD != nil {
			lines = append(lines, render.Textf("%s: an estimated net of %s", saver.Name, render.FormatSignedUSD(*saver.NetUSD)))
		}
	}
	d.Bullets(lines...)
}
