package periodic

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/report/audit"
	"github.com/tokenlake/tokenlake/pipeline/report/cache"
	"github.com/tokenlake/tokenlake/pipeline/report/coverage"
	"github.com/tokenlake/tokenlake/pipeline/report/promptcontext"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
	"github.com/tokenlake/tokenlake/schema"
)

const (
	trendLength     = 12 // in units
	topSessionCount = 5
)

// Load returns the weekly or the monthly report.
func Load(ctx context.Context, session *warehouse.Session, options Options) (*Report, error) {
	unit := options.Unit
	start, err := unit.findStart(ctx, session, options.Period)
	if err != nil {
		return nil, err
	}
	r := &Report{
		Start: start, End: unit.add(start, 1).AddDays(-1), options: options, observed: findObservedPeriod(session),
		hasFilter: !session.Scope().IsZero(), hasCalls: session.HasRows(schema.UsageEvents) || session.HasRows(schema.ClientTotals),
		dataUntil: report.DescribeUserFreshness(session),
	}
	period := unit.newPeriod(start, 0, 1, session.Zone)
	r.Unfinished = r.observed.Until.Before(period.Until)
	trend, err := r.newTrendSession(ctx, session, period)
	if err != nil {
		return nil, err
	}
	current, rollup := trend.WithPeriod(period), trend.Ref("int_period_rollup")

	var group errgroup.Group
	if unit.name == Month.name {
		r.Month = unit.formatKey(start)
		group.Go(func() error { return r.loadChargeback(ctx, trend) })
	} else {
		r.Week = unit.formatKey(start)
	}
	group.Go(func() error { return r.loadSpend(ctx, trend) })
	warehouse.LoadRows(ctx, &group, trend, &r.TopSessions, "periodic/top_sessions", struct{ Limit int }{topSessionCount})
	group.Go(func() error { return r.loadBudget(ctx, trend) })
	group.Go(func() (err error) {
		r.Savers, err = LoadSavers(ctx, current, trend, r.Start)
		return err
	})
	group.Go(func() (err error) {
		r.Context, err = promptcontext.LoadSummary(ctx, current)
		return err
	})
	group.Go(func() (err error) {
		r.CacheBreaks, err = cache.LoadSummary(ctx, current)
		return err
	})
	group.Go(func() (err error) {
		r.Advice, err = audit.LoadAdvice(ctx, current, rollup)
		return err
	})
	var excessNotices []string
	group.Go(func() (err error) {
		excessNotices, err = coverage.LoadExcessNotices(ctx, trend, period)
		return err
	})
	err = group.Wait()
	r.Notices = slices.Concat(r.Notices, report.ListUnpricedNotices(r.Total.HighUnpricedPct), excessNotices)
	return r, err
}

func findObservedPeriod(session *warehouse.Session) warehouse.Period {
	observed := session.Scope().Intersect(warehouse.Period{Until: session.Now})
	if team := session.Lake.Team; team != nil {
		for _, export := range team.Exports {
			observed = observed.Intersect(warehouse.Period{Since: export.Since})
		}
	}
	return observed
}

// newTrendSession returns a session over the trend's periods that compares period with the one before it.
func (r *Report) newTrendSession(ctx context.Context, session *warehouse.Session, period warehouse.Period) (*warehouse.Session, error) {
	trend := session.WithPeriod(r.options.Unit.newPeriod(r.Start, 1-trendLength, trendLength, session.Zone))
	return PrunePartitions(ctx, trend.WithScope(func(scope *warehouse.Scope) {
		scope.Current, scope.Previous = period, r.findPreviousPeriod(session)
		scope.BudgetPeriod = period.Intersect(warehouse.Period{Until: scope.Until})
	}))
}

// PrunePartitions returns a session that reads the lake from the start of session's period,
// or of the oldest session whose running totals may cover a call in that period.
func PrunePartitions(ctx context.Context, session *warehouse.Session) (*warehouse.Session, error) {
	oldest := &instantRow{session.Scope().Since}
	if session.HasRows(schema.ClientTotals) {
		var err error
		if oldest, err = warehouse.QueryRow[instantRow](ctx, session, "periodic/oldest_needed_call", nil); err != nil {
			return nil, err
		}
	}
	return session.WithScope(func(scope *warehouse.Scope) { scope.ReadFrom = oldest.At }), nil
}

// findPreviousPeriod returns the unit before the report's or, if that is unfinished, the same part of it.
// It returns the zero period if some of that time is not observed.
func (r *Report) findPreviousPeriod(session *warehouse.Session) warehouse.Period {
	unit := r.options.Unit
	previous := unit.newPeriod(r.Start, -1, 1, session.Zone)
	if r.observed.Since.After(previous.Since) {
		return warehouse.Period{}
	}
	if r.Unfinished {
		// The calls since the last ingest are not in the lake yet, so that time is not part of the comparison.
		until := r.observed.Until
		if lastIngest := session.Lake.ReadLastIngestTime(); lastIngest.After(previous.Until) && lastIngest.Before(until) {
			until = lastIngest
		}
		dayCount := r.Start.DaysSince(unit.add(r.Start, -1))
		previous = previous.Intersect(warehouse.Period{Until: until.In(session.Zone).AddDate(0, 0, -dayCount)})
	}
	return previous
}
