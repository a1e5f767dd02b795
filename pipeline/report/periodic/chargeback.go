package periodic

import (
	"context"
	"slices"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

// Charge is one person's spend in one project, with its part of the plans' fees.
type Charge struct {
	CostCenter string `json:"cost_center"`
	Project    string `json:"project"`
	User       string `json:"user"`
	report.Totals
	SharePct   *float64 `json:"share_pct"`
	PlanFeeUSD *float64 `json:"plan_fee_usd"`

	IsTotal bool `json:"-" db:"is_total"`
}

func (r *Report) loadChargeback(ctx context.Context, trend *warehouse.Session) error {
	// A fee is spread over all the use that its plan covers, so that a filter does not raise a row's part of it.
	unfiltered := trend.WithScope(func(scope *warehouse.Scope) {
		scope.Filter = warehouse.Filter{Period: r.options.Unit.newPeriod(r.Start, 1-trendLength, trendLength, trend.Zone)}
		if scope.Period != trend.Scope().Period {
			scope.ReadFrom = time.Time{}
		}
	})
	rows, err := warehouse.QueryRows[Charge](ctx, trend, "periodic/chargeback", struct{ AllUse warehouse.Ref }{unfiltered.Ref("int_period_rollup")})
	if last := len(rows) - 1; last > 0 {
		r.Chargeback, r.chargebackTotal = rows[:last], rows[last]
	}
	return err
}

func (r *Report) writeChargeback(d *render.Document) {
	if len(r.Chargeback) == 0 {
		return
	}
	rows := append(slices.Clone(r.Chargeback), r.chargebackTotal)
	getProject := report.NewProjectLabeler(r.Chargeback, func(c Charge) string { return c.Project })
	d.Section("Chargeback")
	render.Table(d, rows, slices.Concat([]render.Column[Charge]{
		render.NewTextColumn("Project", func(c Charge) string {
			switch {
			case c.IsTotal:
				return "Total"
			case c.BillingTokens == 0 && c.CostUSD == nil:
				return "(unused plan)"
			default:
				return getProject(c)
			}
		}),
		render.NewTextColumn("User", func(c Charge) string { return c.User }),
		render.NewTextColumn("Cost center", func(c Charge) string { return c.CostCenter }),
		report.NewCallsColumn[Charge](),
	}, report.NewCostColumns(rows), []render.Column[Charge]{
		render.NewNumberColumn("Share", func(c Charge) string { return formatShare(c.SharePct) }),
		render.NewNumberColumn("Plan fee", func(c Charge) string {
			if r.chargebackTotal.PlanFeeUSD == nil {
				return ""
			}
			return render.FormatOptional(c.PlanFeeUSD, render.FormatUSD)
		}),
	})...)
	d.Paragraph(report.IncludeIf(r.chargebackTotal.PlanFeeUSD != nil,
		"Each plan's monthly fee is spread over the use that it covers, in proportion to list-price cost. The fees are not part of the cost."))
}
