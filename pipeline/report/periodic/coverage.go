package periodic

import (
	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
)

func (r *Report) writeCoverage(d *render.Document) {
	if r.Total.BillingTokens == 0 {
		return
	}
	d.Section("Coverage")
	d.Paragraph(r.Total.DescribeValuation())
	var items []render.Markdown
	for _, group := range r.MissingReasons {
		text := render.Textf("%s: %s tokens, %s.", report.FormatName(group.Detail), render.FormatTokens(group.UncoveredTokens), describeMissingReason(group.Key))
		if group.UnknownTTLMarginUSD > 0 {
			text += render.Textf(" They may have cost up to %s more.", render.FormatUSD(group.UnknownTTLMarginUSD))
		}
		items = append(items, text)
	}
	d.Bullets(report.LimitRows(items, maxListedGroups)...)
}

// describeMissingReason returns the effect of a missing_reason on the cost.
func describeMissingReason(reason string) string {
	switch reason {
	case "model-unknown":
		return "excluded because the log names no model"
	case "model-not-in-catalog":
		return "excluded because the model has no price"
	case "cache-write-ttl-unknown":
		return "cache writes of unknown lifetime, counted at the five-minute rate"
	default:
		return "excluded (" + reason + ")"
	}
}
