package periodic

import (
	"cmp"
	"slices"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
)

const (
	daysChartName   = "days"
	trendChartName  = "trend"
	saversChartName = "savers"
)

// newDaysChart stacks each day's cost by model. If there are too many models, the cheapest share one series.
func (r *Report) newDaysChart() render.Chart {
	models := report.MapRows(slices.DeleteFunc(slices.Clone(r.Models), func(model Group) bool { return model.CostOrZero() == 0 }), formatKey)
	history := r.listSection("trend_model")
	slices.SortFunc(history, func(a, b Group) int { return cmp.Or(a.FirstDay.DaysSince(b.FirstDay), cmp.Compare(a.Key, b.Key)) })
	chart := render.Chart{Name: daysChartName, Title: "Cost per day, by model", Series: models}
	const lastSeries = render.MaxSeries - 1
	if len(models) > render.MaxSeries {
		chart.Series = append(models[:lastSeries:lastSeries], render.FormatPlural(len(models)-lastSeries, "other model"))
	}
	chart.Colors = render.AssignColors(chart.Series, report.MapRows(history, formatKey))
	for _, day := range r.Days {
		stack := render.Stack{USD: make([]float64, len(chart.Series))}
		for _, group := range r.DayModels {
			if index := slices.Index(models, report.FormatName(group.Detail)); group.Key == day.Key && index >= 0 {
				stack.USD[min(index, lastSeries)] += group.CostOrZero()
			}
		}
		bars := render.Group{Label: day.FirstDay.Format("2")}
		if r.Week != "" { // a month's bars are too narrow for these labels
			bars.Label, bars.Note, stack.Label = day.FirstDay.Format("Mon"), day.FirstDay.Format("2 Jan"), formatBarLabel(day)
		}
		bars.Stacks = []render.Stack{stack}
		chart.Groups = append(chart.Groups, bars)
	}
	return chart
}

func (r *Report) newTrendChart() render.Chart {
	unit := r.options.Unit
	chart := render.Chart{Name: trendChartName, Title: "Cost per " + unit.name, Series: []string{"Earlier " + unit.name + "s", "This report's " + unit.name}}
	for _, period := range r.Trend {
		stack := render.Stack{Label: formatBarLabel(period), USD: []float64{period.CostOrZero()}}
		if period.FirstDay == r.Start {
			stack.USD = []float64{0, period.CostOrZero()}
		}
		label, note := unit.formatTick(period.FirstDay)
		chart.Groups = append(chart.Groups, render.Group{Label: label, Note: note, Stacks: []render.Stack{stack}})
	}
	return chart
}

func formatBarLabel(group Group) string {
	if group.isEmpty() {
		return ""
	}
	return group.FormatCost()
}

func newSaversChart(savers []report.SaverSummary) render.Chart {
	chart := render.Chart{Name: saversChartName, Title: "The estimated worth of the token-saving tools", Series: []string{"Worth", "Its own cost", "Net"}}
	for _, saver := range savers {
		group := render.Group{Label: saver.Name}
		for series, amount := range []*float64{saver.SavedUSD, saver.CostUSD, saver.NetUSD} {
			stack := render.Stack{Label: "unknown", USD: make([]float64, len(chart.Series))}
			if amount != nil {
				stack.Label, stack.USD[series] = render.FormatUSD(*amount), *amount
			}
			group.Stacks = append(group.Stacks, stack)
		}
		chart.Groups = append(chart.Groups, group)
	}
	return chart
}
