package prefix

import (
	"slices"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/calendar"
	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/report/promptcontext"
	"github.com/tokenlake/tokenlake/schema"
)

// AgentKey identifies a source's main agent, or one of its subagent types.
type AgentKey struct {
	Source    string `json:"source"`
	Scope     string `json:"scope"`
	AgentType string `json:"agent_type,omitempty"`
}

// LoggedPrefix is the launch that represents an agent in the view logged_prefixes.
type LoggedPrefix struct {
	AgentKey
	SessionID   string    `json:"session_id"`
	Project     string    `json:"project"`
	OccurredAt  time.Time `json:"occurred_at"`
	LaunchCount int64     `json:"launch_count"`
	Tokens      int64     `json:"tokens"`
}

// LoggedComponent is one component of a LoggedPrefix, and its size in the latest measurement.
type LoggedComponent struct {
	AgentKey
	Component     string `json:"component"`
	Tokens        *int64 `json:"tokens"`
	SizeBytes     *int64 `json:"size_bytes"`
	MeasuredChars *int64 `json:"measured_chars"`
}

// UnusedItem is a row of the view unused_context.
type UnusedItem struct {
	Source         string        `json:"source"`
	Kind           string        `json:"kind"`
	Name           string        `json:"name"`
	SessionCount   int64         `json:"session_count"`
	LastLoadedDay  calendar.Date `json:"last_loaded_day"`
	Tokens         int64         `json:"tokens"`
	CostUSD        *float64      `json:"cost_usd"`
	DayCount       int64         `json:"day_count"`
	MonthlyCostUSD *float64      `json:"monthly_cost_usd"`
}

// UnusedTotal is the sum of all UnusedItem rows.
type UnusedTotal struct {
	ItemCount      int64    `json:"item_count"`
	CostUSD        *float64 `json:"cost_usd"`
	MonthlyCostUSD *float64 `json:"monthly_cost_usd"`
}

func (k AgentKey) formatLabel() string {
	switch {
	case k.AgentType != "":
		return k.Source + " " + k.AgentType
	case k.Scope != schema.ScopeMain:
		return k.Source + " " + k.Scope
	default:
		return k.Source
	}
}

// loggedComponents are the components that have a column in the table of logged prefixes.
var loggedComponents = []struct{ component, header string }{
	{"system_prompt", "System"}, {"tool_schemas", "Schemas"}, {"skills", "Skills"}, {"instruction_files", "Files"},
	{"tool_listings", "Listings"}, {"hook_context", "Hooks"}, {"reminders", "Reminders"}, {"prefix", "Unlogged"},
}

func (p *Report) writeLoggedPrefixes(d *render.Document) {
	if len(p.LoggedPrefixes) == 0 {
		return
	}
	d.Section("Logged prefixes")
	columns := []render.Column[LoggedPrefix]{
		render.NewTextColumn("Agent", LoggedPrefix.formatLabel),
		render.NewTextColumn("Launched", func(l LoggedPrefix) string { return report.FormatDate(l.OccurredAt) }),
		render.NewNumberColumn("Prefix", func(l LoggedPrefix) string { return render.FormatTokens(l.Tokens) }),
	}
	for _, c := range loggedComponents {
		columns = append(columns, render.NewNumberColumn(c.header, func(l LoggedPrefix) string {
			for _, row := range p.LoggedComponents {
				if row.AgentKey == l.AgentKey && row.Component == c.component && row.Tokens != nil {
					return render.FormatTokens(*row.Tokens)
				}
			}
			return ""
		}))
	}
	render.Table(d, p.LoggedPrefixes, columns...)
	d.Paragraph("Sizes are in tokens. Each row is the first call of the latest launch, without the user's prompt.",
		"`report context` shows what these components cost.")
}

func (p *Report) writeComparison(d *render.Document) {
	isMeasured := map[AgentKey]bool{}
	for _, c := range p.LoggedComponents {
		isMeasured[c.AgentKey] = isMeasured[c.AgentKey] || c.MeasuredChars != nil
	}
	rows := slices.DeleteFunc(slices.Clone(p.LoggedComponents), func(c LoggedComponent) bool { return !isMeasured[c.AgentKey] })
	if len(rows) == 0 {
		return
	}
	d.Section("Logged and measured")
	d.Paragraph("The two can differ because the launch and the measurement had different directories, versions or modes.")
	render.Table(d, rows,
		render.NewTextColumn("Agent", LoggedComponent.formatLabel),
		render.NewTextColumn("Component", func(c LoggedComponent) string { return promptcontext.FormatComponent(c.Component) }),
		render.NewNumberColumn("Logged tokens", func(c LoggedComponent) string { return render.FormatOptional(c.Tokens, render.FormatCount) }),
		render.NewNumberColumn("Logged bytes", func(c LoggedComponent) string { return render.FormatOptional(c.SizeBytes, render.FormatCount) }),
		render.NewNumberColumn("Measured characters", func(c LoggedComponent) string { return render.FormatOptional(c.MeasuredChars, render.FormatCount) }))
}

func (p *Report) writeUnused(d *render.Document) {
	if len(p.Unused) == 0 {
		return
	}
	d.Section("Loaded but never used")
	d.Paragraph(
		render.Textf("The selected prompts contained %s that no selected session used.", render.FormatPlural(len(p.Unused), "item")),
		report.IncludeIf(p.UnusedTotal.CostUSD != nil, render.Textf("That cost %s, or **%s per month** at the same rate.",
			render.FormatOptional(p.UnusedTotal.CostUSD, render.FormatUSD), render.FormatOptional(p.UnusedTotal.MonthlyCostUSD, render.FormatUSD))))
	listed := report.LimitRows(p.Unused, p.options.Top)
	render.Table(d, listed,
		render.NewTextColumn("Source", func(u UnusedItem) string { return u.Source }),
		render.NewTextColumn("Kind", func(u UnusedItem) string { return u.Kind }),
		render.NewTextColumn("Name", func(u UnusedItem) string { return u.Name }),
		render.NewNumberColumn("Sessions", func(u UnusedItem) string { return render.FormatCount(u.SessionCount) }),
		render.NewTextColumn("Last loaded", func(u UnusedItem) string { return u.LastLoadedDay.String() }),
		render.NewNumberColumn("Cost", func(u UnusedItem) string { return render.FormatOptional(u.CostUSD, render.FormatUSD) }),
		render.NewNumberColumn("Per month", func(u UnusedItem) string { return render.FormatOptional(u.MonthlyCostUSD, render.FormatUSD) }))
	d.Paragraph(report.FormatTruncationNote(len(listed), len(p.Unused), render.FormatPlural(len(p.Unused), "item")))
}
