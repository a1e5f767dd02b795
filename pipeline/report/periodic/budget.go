package periodic

import (
	"context"
	"slices"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/report/budget"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

// maxRowsPerBudget is the number of weeks that a month can touch.
const maxRowsPerBudget = 6

// loadBudget loads each budget as it stood at the end of the period.
func (r *Report) loadBudget(ctx context.Context, trend *warehouse.Session) (err error) {
	if !budget.IsConfigured(trend.Scope()) {
		return nil
	}
	if r.Budget, err = budget.LoadStatus(ctx, trend); err != nil {
		return err
	}
	// Part of a period's spend would be mistaken for unused budget.
	isPartial := func(status budget.Status) bool { return status.Start.Start(trend.Zone).Before(r.observed.Since) }
	r.hasPartialBudgets = slices.ContainsFunc(slices.Concat(r.Budget.Limits, r.Budget.Plans), isPartial)
	r.Budget.Limits, r.Budget.Plans = slices.DeleteFunc(r.Budget.Limits, isPartial), slices.DeleteFunc(r.Budget.Plans, isPartial)
	return nil
}

func (r *Report) writeBudget(d *render.Document) {
	if r.Budget == nil {
		return
	}
	d.Section("Budget")
	if !r.hasPartialBudgets || len(r.Budget.Limits)+len(r.Budget.Plans) > 0 {
		r.Budget.WriteStatus(d, maxRowsPerBudget)
	}
	d.Paragraph(report.IncludeIf(r.hasPartialBudgets, "Periods that began before `--since` are omitted; `report budget` counts them completely."))
}
