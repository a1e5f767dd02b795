package codex

import (
	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/schema"
)

// generalLimitID is the limit_id of the limit that covers all models.
const generalLimitID = "codex"

// rateLimits is the account's usage as of a token_count event. Which window is primary depends on the plan.
type rateLimits struct {
	LimitID     string      `json:"limit_id"`
	PlanType    string      `json:"plan_type"`
	ReachedType string      `json:"rate_limit_reached_type"`
	Primary     limitWindow `json:"primary"`
	Secondary   limitWindow `json:"secondary"`
}

type limitWindow struct {
	UsedPct         float64      `json:"used_percent"`
	Minutes         source.Count `json:"window_minutes"`
	ResetsAt        source.Count `json:"resets_at"`         // in epoch seconds
	ResetsInSeconds source.Count `json:"resets_in_seconds"` // logged by older clients instead
}

// parseRateLimits adds a reading for each window. A fork's copies are skipped, because they have the fork's time.
func (p *parser) parseRateLimits(data source.Raw, at schema.Time, out *source.Sink) {
	var limits rateLimits
	if p.IsInCopy || at == 0 || !data.IsObject() || source.Decode(data, &limits) != nil {
		return
	}
	for _, window := range []limitWindow{limits.Primary, limits.Secondary} {
		if window == (limitWindow{}) {
			continue
		}
		reading := &schema.RateLimit{
			ID:         schema.NewID("codex-limit", p.Thread.ID, p.record.Timestamp, limits.LimitID, schema.FormatInt(window.Minutes.Int())),
			OccurredAt: at, SessionID: p.Thread.SessionID, PlanType: limits.PlanType,
			WindowMinutes: schema.Positive(window.Minutes.Int()), UsedPct: schema.Some(window.UsedPct),
			ResetsAt: schema.UnixMilli(1000 * window.ResetsAt.Int()),
			// The log does not say which window was reached.
			IsBlocked: limits.ReachedType != "" && window.UsedPct == max(limits.Primary.UsedPct, limits.Secondary.UsedPct),
		}
		if window.ResetsInSeconds > 0 {
			reading.ResetsAt = at + schema.UnixMilli(1000*window.ResetsInSeconds.Int())
		}
		if limits.LimitID != generalLimitID {
			reading.LimitName = limits.LimitID
		}
		out.Add(reading)
	}
}
