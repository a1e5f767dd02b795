package claude

import (
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/schema"
)

// windowMinutesByType has the general limits. The type of a limit on one model has a suffix, as in seven_day_opus.
var windowMinutesByType = map[string]int64{"five_hour": 300, "seven_day": 10080}

// parseLimitHit adds the state of the usage limit that an API error line reports, if it reports one.
func (p *parser) parseLimitHit(r *record, at schema.Time, line *jsonl.Line, out *source.Sink) {
	var apiError struct {
		Quota struct {
			Status         string       `json:"status"`
			Type           string       `json:"rateLimitType"`
			ResetsAt       source.Count `json:"resetsAt"` // in epoch seconds
			IsUsingOverage bool         `json:"isUsingOverage"`
		} `json:"quotaLimits"`
	}
	_ = source.Decode(line.Bytes, &apiError) // a field of another type is left empty
	quota := &apiError.Quota
	if quota.Type == "" || at == 0 {
		return
	}
	reading := &schema.RateLimit{
		ID:         schema.NewID("claude-limit", r.Timestamp, quota.Type, schema.FormatInt(quota.ResetsAt.Int())),
		OccurredAt: at, SessionID: p.attributeRecord(r, at).SessionID, ResetsAt: schema.UnixMilli(1000 * quota.ResetsAt.Int()),
		IsBlocked: quota.Status == "rejected" && !quota.IsUsingOverage,
	}
	for prefix, minutes := range windowMinutesByType {
		if strings.HasPrefix(quota.Type, prefix) {
			reading.WindowMinutes = schema.Some(minutes)
		}
	}
	if _, isGeneral := windowMinutesByType[quota.Type]; !isGeneral {
		reading.LimitName = quota.Type
	}
	out.Add(reading)
}
