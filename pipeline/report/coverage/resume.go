package coverage

import (
	"context"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

// ResumeSummary summarizes Swob's attempts to make sessions resumable.
type ResumeSummary struct {
	AttemptCount int64           `json:"attempts"`
	SuccessPct   float64         `json:"success_pct"`
	Outcomes     []ResumeOutcome `json:"outcomes"`
}

// ResumeOutcome is a row of resume_outcomes.
type ResumeOutcome struct {
	Outcome           string  `json:"outcome"`
	FailureCode       string  `json:"failure_code"`
	AttemptCount      int64   `json:"attempts"`
	TotalAttemptCount int64   `json:"all_attempts"`
	SuccessPct        float64 `json:"success_pct"`
}

func (r *Report) loadResumeSummary(ctx context.Context, session *warehouse.Session) error {
	rows, err := warehouse.QueryRows[ResumeOutcome](ctx, session, "coverage/resume_outcomes", nil)
	if len(rows) > 0 {
		r.Resume = &ResumeSummary{rows[0].TotalAttemptCount, rows[0].SuccessPct, rows}
	}
	return err
}

func (r *Report) listResumeOutcomes() []ResumeOutcome {
	if r.Resume == nil {
		return nil
	}
	return r.Resume.Outcomes
}

func (r *Report) writeResumeSummary(d *render.Document) {
	if r.Resume == nil {
		return
	}
	d.Section("Resuming sessions")
	d.Textf("Swob succeeded in %s of %s to make a session resumable. Sessions without an attempt are not counted.",
		render.FormatPercent(r.Resume.SuccessPct), render.FormatPlural(r.Resume.AttemptCount, "attempt"))
	render.Table(d, r.Resume.Outcomes,
		render.NewTextColumn("Outcome", func(o ResumeOutcome) string { return o.Outcome }),
		render.NewTextColumn("Failure", func(o ResumeOutcome) string { return o.FailureCode }),
		render.NewNumberColumn("Attempts", func(o ResumeOutcome) string { return render.FormatCount(o.AttemptCount) }))
}
