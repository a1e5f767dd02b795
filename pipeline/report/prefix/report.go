// Package prefix reports the size and cost of the prompt prefix.
package prefix

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
	"github.com/tokenlake/tokenlake/schema"
)

// Options configures Load.
type Options struct {
	Periods []report.PeriodKind
	History bool // list every measurement, and not only the latest
	Top     uint // the row limit of each list in Markdown; 0 for all
}

// Report is the report on system prompts and tool schemas.
type Report struct {
	Harnesses     []Measurement        `json:"harnesses"`
	Components    []ComponentSize      `json:"components"`
	Parts         []PartSize           `json:"parts"`
	Changes       []PartChange         `json:"changes"`
	DeferredTools []DeferredTools      `json:"deferred_tools"`
	SubagentSizes []SubagentSize       `json:"subagent_sizes"`
	ToolTotals    []ToolGroup          `json:"tool_totals"`
	Servers       []ToolGroup          `json:"mcp_servers"`
	Tools         []ToolGroup          `json:"tools"`
	Subagents     []FirstCallsByType   `json:"subagents"`
	Periods       []FirstCallsByPeriod `json:"periods"`
	SubagentTotal *FirstCalls          `json:"subagent_total"`

	LoggedPrefixes   []LoggedPrefix    `json:"logged_prefixes"`
	LoggedComponents []LoggedComponent `json:"logged_components"`
	Unused           []UnusedItem      `json:"unused"`
	UnusedTotal      *UnusedTotal      `json:"unused_total"`

	options Options
}

// Measurement is a row of the view prefix_sizes.
type Measurement struct {
	MeasurementID      string     `json:"measurement_id"`
	MeasuredAt         *time.Time `json:"measured_at"`
	Host               string     `json:"host"`
	User               *string    `json:"user"`
	Harness            string     `json:"harness"`
	HarnessVersion     *string    `json:"harness_version"`
	Status             string     `json:"status"`
	Variant            *string    `json:"variant"`
	IsFloor            *bool      `json:"is_floor"`
	Protocol           *string    `json:"protocol"`
	Seq                *int64     `json:"seq"`
	PickRule           *string    `json:"pick_rule"`
	Model              *string    `json:"model"`
	BodyBytes          *int64     `json:"body_bytes"`
	TotalChars         *int64     `json:"total_chars"`
	SystemChars        *int64     `json:"system_chars"`
	MessagesChars      *int64     `json:"messages_chars"`
	ToolsCount         *int64     `json:"tools_count"`
	ToolsChars         *int64     `json:"tools_chars"`
	MCPToolsCount      *int64     `json:"mcp_tools_count"`
	MCPToolsChars      *int64     `json:"mcp_tools_chars"`
	PrefixChars        *int64     `json:"prefix_chars"`
	Tokens             *int64     `json:"tokens"`
	TokenBasis         *string    `json:"token_basis"`
	CharsPerToken      *float64   `json:"chars_per_token"`
	Trial              *int64     `json:"trial"`
	Trials             *int64     `json:"trials"`
	TrialsOK           *int64     `json:"trials_ok"`
	MinChars           *int64     `json:"min_chars"`
	MaxChars           *int64     `json:"max_chars"`
	SkippedCaptures    *int64     `json:"skipped_captures"`
	SizesFrom          *string    `json:"sizes_from"`
	ReportedTotalChars *int64     `json:"reported_total_chars"`
	Manifest           *string    `json:"manifest"`

	PreviousMeasurementID  *string    `json:"previous_measurement_id"`
	PreviousMeasuredAt     *time.Time `json:"previous_measured_at"`
	PreviousHarnessVersion *string    `json:"previous_harness_version"`
	PreviousModel          *string    `json:"previous_model"`
	ChangeChars            *int64     `json:"change_chars"`
}

// ToolGroup is the size and use of one tool, one MCP server, or all of a harness's tools.
type ToolGroup struct {
	MeasurementID string     `json:"measurement_id"`
	Harness       string     `json:"harness"`
	Server        string     `json:"mcp_server,omitempty"`
	Tool          string     `json:"tool_name,omitempty"`
	Tools         int64      `json:"tools"`
	Chars         int64      `json:"chars"`
	PrefixPct     *float64   `json:"prefix_pct"`
	Calls         *int64     `json:"calls"`
	LastCalledAt  *time.Time `json:"last_called_at"`
	NeverCalled   *bool      `json:"never_called"`
	UnusedTools   *int64     `json:"unused_tools"`
	UnusedChars   *int64     `json:"unused_chars"`
	HarnessCalls  *int64     `json:"harness_calls"`
}

// FirstCallsByType is the cost of starting one type of subagent.
type FirstCallsByType struct {
	Source    string  `json:"source"`
	AgentType *string `json:"agent_type"`
	FirstCalls
}

// FirstCallsByPeriod is the cost of starting subagents in a day, a week or a month.
type FirstCallsByPeriod struct {
	report.PeriodRow
	FirstCalls
}

// FirstCalls holds the columns of the macro compute_first_call_metrics.
type FirstCalls struct {
	Launches           int64    `json:"launches"`
	UnpricedLaunches   int64    `json:"unpriced_launches"`
	PromptTokens       int64    `json:"prompt_tokens"`
	MedianPromptTokens int64    `json:"median_prompt_tokens"`
	MinPromptTokens    int64    `json:"min_prompt_tokens"`
	MaxPromptTokens    int64    `json:"max_prompt_tokens"`
	CacheHitPct        *float64 `json:"cache_hit_pct"`
	MeanPromptUSD      *float64 `json:"mean_prompt_usd"`
	PromptUSD          *float64 `json:"prompt_usd"`
	CostUSD            *float64 `json:"cost_usd"`
}

// Load returns the report prefix.
func Load(ctx context.Context, session *warehouse.Session, options Options) (*Report, error) {
	p := &Report{
		Harnesses: []Measurement{}, ToolTotals: []ToolGroup{}, Servers: []ToolGroup{}, Tools: []ToolGroup{}, options: options,
		Components: []ComponentSize{}, Parts: []PartSize{}, Changes: []PartChange{}, DeferredTools: []DeferredTools{}, SubagentSizes: []SubagentSize{},
	}
	var group errgroup.Group
	warehouse.LoadRows(ctx, &group, session, &p.Periods, "prefix/periods", struct{ PeriodKinds []string }{report.ListPeriodNames(options.Periods)})
	warehouse.LoadRows(ctx, &group, session, &p.Subagents, "prefix/subagents", nil)
	warehouse.LoadRows(ctx, &group, session, &p.LoggedPrefixes, "prefix/logged_prefixes", nil)
	warehouse.LoadRows(ctx, &group, session, &p.LoggedComponents, "prefix/logged_components", struct{ HasMeasurements bool }{session.HasRows(schema.PrefixParts)})
	warehouse.LoadRows(ctx, &group, session, &p.Unused, "prefix/unused", nil)
	warehouse.LoadRow(ctx, &group, session, &p.UnusedTotal, "prefix/unused_total", nil)
	if session.HasRows(schema.PrefixMeasurements) {
		group.Go(func() error { return p.loadTools(ctx, session) })
		warehouse.LoadRows(ctx, &group, session, &p.Harnesses, "prefix/sizes", options)
	}
	if session.HasRows(schema.PrefixParts) {
		warehouse.LoadRows(ctx, &group, session, &p.Components, "prefix/components", nil)
		warehouse.LoadRows(ctx, &group, session, &p.Parts, "prefix/parts", nil)
		warehouse.LoadRows(ctx, &group, session, &p.Changes, "prefix/changes", nil)
		warehouse.LoadRows(ctx, &group, session, &p.DeferredTools, "prefix/deferred_tools", nil)
		warehouse.LoadRows(ctx, &group, session, &p.SubagentSizes, "prefix/subagent_sizes", nil)
	}
	err := group.Wait()
	if last := len(p.Periods) - 1; last >= 0 {
		p.Periods, p.SubagentTotal = p.Periods[:last], &p.Periods[last].FirstCalls
	}
	return p, err
}

func (p *Report) loadTools(ctx context.Context, session *warehouse.Session) error {
	type row struct {
		ToolGroup
		IsTotal bool `json:"is_total"`
	}
	rows, err := warehouse.QueryRows[row](ctx, session, "prefix/tools", nil)
	for _, row := range rows {
		switch {
		case row.IsTotal:
			p.ToolTotals = append(p.ToolTotals, row.ToolGroup)
		case row.Tool != "":
			p.Tools = append(p.Tools, row.ToolGroup)
		case row.Server != "":
			p.Servers = append(p.Servers, row.ToolGroup)
		}
	}
	return err
}

// ListCSVTables implements report.Report.
func (p *Report) ListCSVTables() []render.CSVTable {
	return []render.CSVTable{
		render.NewCSVTable(p.Harnesses).WithTitle("Harnesses"),
		render.NewCSVTable(p.Servers).WithTitle("MCP servers"),
		render.NewCSVTable(p.Tools).WithTitle("Tools"),
		render.NewCSVTable(p.Subagents).WithTitle("Subagents"),
		render.NewCSVTable(p.Periods).WithTitle("Periods"),
		render.NewCSVTable(p.Components).WithTitle("Components"),
		render.NewCSVTable(p.Parts).WithTitle("Parts"),
		render.NewCSVTable(p.Changes).WithTitle("Changes"),
		render.NewCSVTable(p.DeferredTools).WithTitle("Deferred tools"),
		render.NewCSVTable(p.SubagentSizes).WithTitle("Subagent sizes"),
		render.NewCSVTable(p.LoggedPrefixes).WithTitle("Logged prefixes"),
		render.NewCSVTable(p.LoggedComponents).WithTitle("Logged components"),
		render.NewCSVTable(p.Unused).WithTitle("Unused"),
	}
}
