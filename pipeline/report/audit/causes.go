package audit

import (
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/report/cache"
	"github.com/tokenlake/tokenlake/pipeline/report/promptcontext"
)

// Cause is a row of the query audit/causes.
type Cause struct {
	Name            string   `json:"cause"` // large_context, cache_breaks, reasoning, output, or a component of the prompt
	CostUSD         float64  `json:"cost_usd"`
	SharePct        float64  `json:"share_pct"`
	Tokens          int64    `json:"tokens"`
	OccurrenceCount *int64   `json:"occurrence_count,omitempty"`
	ThresholdTokens *int64   `json:"threshold_tokens,omitempty"`
	Detail          string   `json:"detail,omitempty"` // the component's most expensive name, or the most expensive break's cause
	DetailUSD       *float64 `json:"detail_usd,omitempty"`
	report.LogLocation
}

func writeCauses(d *render.Document, causes []Cause, formatLocation func(report.LogLocation) string) {
	if len(causes) == 0 {
		return
	}
	d.Section("Why it cost that")
	d.Bullets(report.MapRows(causes, func(c Cause) render.Markdown {
		label, evidence := c.describe(formatLocation(c.LogLocation))
		return render.Textf("**%s: %s (%s).** %s", label, render.FormatUSD(c.CostUSD), render.FormatPercent(c.SharePct), evidence)
	})...)
	d.Paragraph("The shares are of the logged calls' cost. A large context and cache breaks overlap the other causes.",
		"`report context SESSION` lists everything that was in the prompts.")
}

func (c Cause) describe(location string) (label string, evidence render.Markdown) {
	tokens := render.FormatTokens(c.Tokens)
	switch c.Name {
	case "large_context":
		return "Large context", render.Textf("That is the cost of the %s with a context above %s tokens, from %s on. The largest had %s.",
			render.FormatPlural(*c.OccurrenceCount, "call"), render.FormatTokens(*c.ThresholdTokens), location, tokens)
	case "cache_breaks":
		return "Cache breaks", render.Textf("%s sent %s cached tokens again. The most expensive is at %s (%s).",
			render.FormatPlural(*c.OccurrenceCount, "call"), tokens, location, cache.FormatCause(c.Detail))
	case "reasoning":
		return "Reasoning", render.Textf("The model generated about %s tokens of it. A lower reasoning effort generates fewer.", tokens)
	case "output":
		return "Answers and tool calls", render.Textf("The model generated about %s tokens of text, code and commands.", tokens)
	case "prefix":
		return "System prompt and tools", "Every call paid for them. The client did not log their parts."
	case "assistant_output":
		c.Detail = strings.ReplaceAll(c.Detail, "_", " ")
	}
	evidence = render.Textf("%s tokens entered the context, and later calls paid for them again.", tokens)
	return promptcontext.FormatComponent(c.Name) + " in the context",
		evidence + report.IncludeIf(c.Detail != "", render.Textf(" The most expensive part is %s, at %s.", c.Detail, render.FormatOptional(c.DetailUSD, render.FormatUSD)))
}
