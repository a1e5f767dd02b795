package coverage

import (
	"context"
	"fmt"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
	"github.com/tokenlake/tokenlake/schema"
)

// TotalsComparison is a row of coverage_client_totals.
type TotalsComparison struct {
	Source             string   `json:"source"`
	SessionCount       int64    `json:"sessions_checked"`
	LackingParentCount int64    `json:"sessions_lacking_parent"`
	ClientTokens       *int64   `json:"client_tokens"`
	LoggedTokens       *int64   `json:"logged_tokens"`
	UnloggedTokens     *int64   `json:"unlogged_tokens"`
	LoggedPct          *float64 `json:"logged_pct"`
	ExcessTokens       int64    `json:"excess_tokens"`
	ExcessPct          *float64 `json:"excess_pct"`
	LogsExceedTotals   bool     `json:"logs_exceed_totals"`
}

// LoadExcessNotices returns a notice for each source whose logged calls exceed its client's own totals, in the sessions
// with a snapshot in period. Both bounds of period must be set. It reuses the relations that spend needs in session.
func LoadExcessNotices(ctx context.Context, session *warehouse.Session, period warehouse.Period) ([]string, error) {
	if !session.HasRows(schema.ClientTotals) {
		return nil, nil
	}
	comparisons, err := warehouse.QueryRows[TotalsComparison](ctx, session, "coverage/excess", period)
	return listExcessNotices(comparisons), err
}

func listExcessNotices(comparisons []TotalsComparison) (notices []string) {
	for _, c := range comparisons {
		if c.LogsExceedTotals {
			notices = append(notices, fmt.Sprintf(
				"The logged calls of %s exceed the client's own totals by %s (%s tokens), so some calls may be counted twice. "+
					"Upgrade tokenlake and run ingest; if this notice remains, report it as a bug.",
				c.Source, render.FormatOptional(c.ExcessPct, render.FormatPercent), render.FormatTokens(c.ExcessTokens)))
		}
	}
	return notices
}

func (r *Report) writeClientTotals(d *render.Document) {
	if len(r.ClientTotals) == 0 {
		return
	}
	d.Section("Logged calls and the clients' totals")
	render.Table(d, r.ClientTotals,
		render.NewTextColumn("Source", func(c TotalsComparison) string { return c.Source }),
		render.NewNumberColumn("Sessions", func(c TotalsComparison) string { return render.FormatCount(c.SessionCount) }),
		render.NewNumberColumn("Client's tokens", func(c TotalsComparison) string { return render.FormatOptional(c.ClientTokens, render.FormatCount) }),
		render.NewNumberColumn("Logged", func(c TotalsComparison) string { return render.FormatOptional(c.LoggedTokens, render.FormatCount) }),
		render.NewNumberColumn("Share", func(c TotalsComparison) string { return render.FormatOptional(c.LoggedPct, render.FormatPercent) }),
		render.NewNumberColumn("Added as unlogged", func(c TotalsComparison) string { return render.FormatOptional(c.UnloggedTokens, render.FormatCount) }),
		render.NewNumberColumn("Logged in excess", func(c TotalsComparison) string { return render.FormatCount(c.ExcessTokens) }))
	notes := []render.Markdown{
		"Each session counts entirely, whatever the period. A session without totals cannot be checked, and may also have unlogged calls.",
	}
	for _, c := range r.ClientTotals {
		notes = append(notes, report.IncludeIf(c.LackingParentCount > 0,
			render.Textf("The parent's totals are missing for %s of %s, which cannot be checked either.", render.FormatPlural(c.LackingParentCount, "fork"), c.Source)))
	}
	d.Paragraph(notes...)
}
