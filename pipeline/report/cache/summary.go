package cache

import (
	"context"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

const topBreakCount = 3

// Summary is the cost of a period's cache breaks.
type Summary struct {
	BreakTotals
	TopBreaks []Break `json:"dearest"`
}

// LoadSummary returns the cache's part of a periodic report, or nil if there was no break.
func LoadSummary(ctx context.Context, session *warehouse.Session) (*Summary, error) {
	total, err := warehouse.QueryRow[BreakTotals](ctx, session, "cache/break_total", nil)
	if err != nil || total.BreakCount == 0 {
		return nil, err
	}
	top, err := warehouse.QueryRows[Break](ctx, session, "cache/breaks", breakSelection{ByCost: true, Top: topBreakCount})
	return &Summary{*total, top}, err
}

// WriteSection adds the summary to a periodic report.
func (s *Summary) WriteSection(d *render.Document) {
	d.Section("Most expensive cache breaks")
	d.Paragraph(append(s.describe(), "`report cache --breaks` gives the causes and advice.")...)
	writeBreaks(d, s.TopBreaks)
}
