package caveman

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/tokenlake/tokenlake/pipeline/calendar"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

// LoadSummary returns caveman's part of a periodic report, from firstDay on, or nil if caveman was not used then.
// The session covers the report's trend of trendLength periods, because one period has too few sessions to observe an effect.
func LoadSummary(ctx context.Context, session *warehouse.Session, firstDay calendar.Date, trendLength int) (*report.SaverSummary, error) {
	if !hasRecords(session) {
		return nil, nil
	}
	r := newReport(session.Scope().Settings)
	var group errgroup.Group
	r.loadVerdict(ctx, &group, includeTranscripts(session), queryParameters{FirstDay: &firstDay})
	if err := group.Wait(); err != nil || r.Total.Verdict == verdictUnused {
		return nil, err
	}
	verdict, explanation := r.describeVerdict()
	return &report.SaverSummary{
		Name: "caveman", SavedTokens: r.Total.SavedTokens, SavedUSD: r.Total.SavedUSD, CostUSD: r.Total.OverheadUSD, NetUSD: r.Total.NetUSD,
		Confidence: joinSentences(verdict, explanation, r.describeEvidence(fmt.Sprintf("your sessions of the last %d periods", trendLength)),
			r.Total.describeBreakEven(), r.Total.describeUnestimated(), r.Total.describeUnpriced()),
	}, nil
}
