package rtk

import (
	"context"
	"fmt"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
	"github.com/tokenlake/tokenlake/schema"
)

// LoadSummary returns rtk's part of a periodic report, or nil if rtk was not used in the session's period.
// rollup is the model int_period_rollup, whose current period is that one.
func LoadSummary(ctx context.Context, session *warehouse.Session, rollup warehouse.Ref) (*report.SaverSummary, error) {
	if !session.HasRows(schema.RTKRuns) {
		return nil, nil
	}
	summary, err := warehouse.QueryRow[struct {
		report.SaverSummary
		Commands           int64    `json:"commands"`
		RecalledTokens     *int64   `json:"recalled_tokens"`
		SavingsWithRereads *float64 `json:"savings_with_rereads"`
	}](ctx, session, "rtk/period_summary", struct{ Rollup warehouse.Ref }{rollup})
	if summary == nil {
		return nil, err
	}
	sentences := []string{fmt.Sprintf("This estimate from %s values each saved token once, as input, and does not detect retries.",
		render.FormatPlural(summary.Commands, "run"))}
	if summary.SavingsWithRereads != nil {
		sentences = append(sentences, "With the rereads until a compaction, the tokens are worth "+render.FormatUSD(*summary.SavingsWithRereads)+".")
	}
	if summary.RecalledTokens != nil {
		sentences = append(sentences, "Its cost is the "+render.FormatTokens(*summary.RecalledTokens)+" tokens of removed output that the agent fetched later.")
	} else {
		sentences = append(sentences, "Its cost is unknown, because this version of rtk does not log when the agent fetches removed output.")
	}
	summary.Name, summary.Confidence = "rtk", strings.Join(append(sentences, listFilterNotices(session.Scope())...), " ")
	return &summary.SaverSummary, nil
}
