package promptcontext

import (
	"context"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

// ChartName is the name of the chart that WriteSection adds.
const ChartName = "context"

const summaryComponentCount = 6

// Summary is the cost of a period's prompts by component.
type Summary struct {
	Total      Total       `json:"total"`
	Components []Component `json:"components"`
}

// LoadSummary returns the context's part of a periodic report, or nil if the period has no prompt.
func LoadSummary(ctx context.Context, session *warehouse.Session) (*Summary, error) {
	r, err := Load(ctx, session, Options{})
	if err != nil || len(r.Components) == 0 {
		return nil, err
	}
	return &Summary{r.Total, r.Components}, nil
}

// WriteSection adds the summary to a periodic report.
func (s *Summary) WriteSection(d *render.Document) {
	listed := report.LimitRows(s.Components, summaryComponentCount)
	d.Section("What the prompts contained")
	d.Paragraph(s.Total.describe(),
		report.IncludeIf(len(listed) < len(s.Components), render.Textf("These are the %d most expensive of %d components.", len(listed), len(s.Components))),
		"`report context` lists them by tool, command, server, skill and file.")
	chart := render.Chart{Name: ChartName, Title: "Prompt cost by component", Series: []string{"Prompt cost"}}
	for _, c := range listed {
		firstWord, otherWords, _ := strings.Cut(FormatComponent(c.Component), " ")
		stack := render.Stack{Label: render.FormatOptional(c.CostUSD, render.FormatUSD), USD: []float64{c.getCostOrZero()}}
		chart.Groups = append(chart.Groups, render.Group{Label: firstWord, Note: otherWords, Stacks: []render.Stack{stack}})
	}
	d.Chart(chart)
	writeComponents(d, listed)
}
