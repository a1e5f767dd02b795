package status

import (
	"fmt"
	"strings"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/report/limits"
)

// formatLine joins the parts that have data. lastIngestAt is nil if no ingest is logged.
func (r *Report) formatLine(lastIngestAt *time.Time, now time.Time) string {
	parts := []string{"today " + render.FormatUSD(0)}
	if r.Today != nil {
		parts[0] = "today " + formatCost(*r.Today)
	}
	for _, block := range r.Blocks {
		parts = append(parts, fmt.Sprintf("%s window %s, %s left", block.User, formatCost(block.Totals), render.FormatOptional(block.MinutesLeft, report.FormatMinutes)))
	}
	for _, window := range r.Windows {
		parts = append(parts, window.FormatLabel()+" "+limits.FormatShare(window.UsedPct))
	}
	if b := r.Budget; b != nil {
		parts = append(parts, fmt.Sprintf("%s %s budget %s of %s", b.Project, b.Period, render.FormatOptional(b.UsedPct, limits.FormatShare), render.FormatUSD(b.LimitUSD)))
	}
	for _, saver := range r.Savers {
		if saver.NetUSD != nil {
			parts = append(parts, saver.Name+" "+render.FormatSignedUSD(*saver.NetUSD)+" this week")
		} else if saver.SavedUSD != nil {
			parts = append(parts, saver.Name+" up to "+render.FormatSignedUSD(*saver.SavedUSD)+" this week")
		}
	}
	if lastIngestAt != nil {
		ingested := report.FormatDateTime(*lastIngestAt)
		parts = append(parts, "as of "+strings.TrimPrefix(ingested, report.FormatDate(now)+" "))
	}
	return render.Printable(strings.Join(report.MapRows(parts, strings.TrimSpace), " | "))
}

// formatCost marks a cost that omits a large share of unpriced tokens.
func formatCost(totals report.Totals) string {
	if totals.CostUSD != nil && totals.HighUnpricedPct != nil {
		return totals.FormatCost() + " + unpriced"
	}
	return totals.FormatCost()
}
