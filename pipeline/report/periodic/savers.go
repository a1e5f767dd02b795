package periodic

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/tokenlake/tokenlake/pipeline/calendar"
	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/report/caveman"
	"github.com/tokenlake/tokenlake/pipeline/report/rtk"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

// LoadSavers returns the result of each token-saving tool that was used in current, whose period begins on firstDay.
// trend is the session that current was derived from, with that period as its Current.
func LoadSavers(ctx context.Context, current, trend *warehouse.Session, firstDay calendar.Date) ([]report.SaverSummary, error) {
	var group errgroup.Group
	var summaries [2]*report.SaverSummary
	group.Go(func() (err error) {
		summaries[0], err = rtk.LoadSummary(ctx, current, trend.Ref("int_period_rollup"))
		return err
	})
	group.Go(func() (err error) {
		summaries[1], err = caveman.LoadSummary(ctx, trend, firstDay, trendLength)
		return err
	})
	err := group.Wait()
	savers := []report.SaverSummary{}
	for _, summary := range summaries {
		if summary != nil {
			savers = append(savers, *summary)
		}
	}
	return savers, err
}

func (r *Report) writeSavers(d *render.Document) {
	if len(r.Savers) == 0 {
		return
	}
	d.Section("Do the token-saving tools pay?")
	d.Chart(newSaversChart(r.Savers))
	render.Table(d, r.Savers,
		render.NewTextColumn("Tool", func(s report.SaverSummary) string { return s.Name }),
		render.NewNumberColumn("Tokens saved", func(s report.SaverSummary) string { return render.FormatOptional(s.SavedTokens, render.FormatTokens) }),
		render.NewNumberColumn("Worth", func(s report.SaverSummary) string { return render.FormatOptional(s.SavedUSD, render.FormatUSD) }),
		render.NewNumberColumn("Its own cost", func(s report.SaverSummary) string { return render.FormatOptional(s.CostUSD, render.FormatUSD) }),
		render.NewNumberColumn("Net", func(s report.SaverSummary) string { return render.FormatOptional(s.NetUSD, render.FormatSignedUSD) }))
	var notes []render.Markdown
	for _, saver := range r.Savers {
		notes = append(notes, render.Textf("**%s**: %s", saver.Name, saver.Confidence))
	}
	d.Bullets(notes...)
}
