package audit

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

// unavailable is the value of a metric that an agent's logs do not record.
const unavailable = "unavailable"

// Facts is what a session's logs show.
type Facts struct {
	Cost      CostPart      `json:"cost"`
	Models    []CostPart    `json:"models"`
	Subagents []CostPart    `json:"subagents"`
	Measures  []Fact        `json:"measures"`
	Context   []ContextStep `json:"context"`
	Tools     []ToolUse     `json:"tools"`
	costParts []CostPart
}

// CostPart is a row of the query audit/costs.
type CostPart struct {
	Part      string     `json:"part"`
	Name      string     `json:"name,omitempty"`
	AgentType string     `json:"agent_type,omitempty"`
	Project   string     `json:"project"`
	StartedAt *time.Time `json:"started_at"`
	EndedAt   *time.Time `json:"ended_at"`
	report.Totals
	report.LogLocation
}

// Fact is a row of the view audit_facts.
type Fact struct {
	Name     string   `json:"fact"`
	Value    *float64 `json:"value"`
	Status   string   `json:"status"`
	RecordID string   `json:"record_id,omitempty"`
	report.LogLocation
}

// ContextStep is a row of the view audit_context.
type ContextStep struct {
	Kind          string `json:"kind"`
	Turn          int64  `json:"turn"`
	ContextTokens *int64 `json:"context_tokens"`
	GrowthTokens  *int64 `json:"growth_tokens"`
	report.LogLocation
}

// ToolUse is a row of the view audit_tools.
type ToolUse struct {
	ToolName          string   `json:"tool_name"`
	ToolClass         string   `json:"tool_class"`
	CallCount         int64    `json:"calls"`
	SubagentCallCount int64    `json:"subagent_calls"`
	ErrorCount        *int64   `json:"errors"`
	ErrorPct          *float64 `json:"error_pct"`
	MeanMs            *float64 `json:"mean_ms"`
	report.LogLocation
}

// factLayout lists the facts in the order of the page. A fact without a label appears only in JSON and CSV.
var factLayout = []struct {
	name, label string
	format      func(float64) string
}{
	{"turns", "Turns (model calls)", formatNumber},
	{"goals", "Goals (prompts)", formatNumber},
	{"turns_per_goal", "Turns per goal", formatNumber},
	{"interruptions", "Interruptions", formatNumber},
	{"peak_context_tokens", "Largest context", func(tokens float64) string { return render.FormatTokens(int64(tokens)) }},
	{"compactions", "Compactions", formatNumber},
	{"read_edit_ratio", "Reads per edit", formatNumber},
	{"calls_without_result", "Tool calls without a result", formatNumber},
	{"thinking_blocks", "Thinking blocks", formatNumber},
	{"redacted_thinking_blocks", "Redacted thinking blocks", formatNumber},
	{"latency_p50_ms", "Response time, P50", formatLatency},
	{"latency_p95_ms", "Response time, P95", formatLatency},
	{"latency_max_ms", "Response time, maximum", formatLatency},
	{"framework_pct", "Framework share of user text", render.FormatPercent},
	{name: "mean_thinking_length"},
	{name: "tool_calls"},
	{name: "reads"},
	{name: "shell_reads"},
	{name: "edits"},
	{name: "searches"},
	{name: "shell_calls"},
	{name: "shell_errors"},
}

// formatNumber truncates value to one decimal, so that it never seems to reach a threshold that it missed.
func formatNumber(value float64) string {
	if value == math.Trunc(value) {
		return render.FormatCount(int64(value))
	}
	return strconv.FormatFloat(math.Floor(value*10+1e-9)/10, 'f', 1, 64)
}

func formatLatency(ms float64) string {
	if ms < 1000 {
		return fmt.Sprintf("%.0f ms", ms)
	}
	return fmt.Sprintf("%.1f s", ms/1000)
}

func formatOrUnavailable[T any](value *T, format func(T) string) string {
	if value == nil {
		return unavailable
	}
	return format(*value)
}

func (f *Facts) load(ctx context.Context, group *errgroup.Group, session *warehouse.Session) {
	warehouse.LoadRows(ctx, group, session, &f.Context, "audit/context", nil)
	warehouse.LoadRows(ctx, group, session, &f.Tools, "audit/tools", nil)
	group.Go(func() error { return f.loadCosts(ctx, session) })
	group.Go(func() error { return f.loadMeasures(ctx, session) })
}

func (f *Facts) loadCosts(ctx context.Context, session *warehouse.Session) (err error) {
	f.costParts, err = warehouse.QueryRows[CostPart](ctx, session, "audit/costs", nil)
	f.Models, f.Subagents = []CostPart{}, []CostPart{}
	for _, part := range f.costParts {
		switch part.Part {
		case "total":
			f.Cost = part
		case "model":
			f.Models = append(f.Models, part)
		case "subagent":
			f.Subagents = append(f.Subagents, part)
		}
	}
	return err
}

func (f *Facts) loadMeasures(ctx context.Context, session *warehouse.Session) error {
	facts, err := warehouse.QueryRows[Fact](ctx, session, "audit/facts", nil)
	if err != nil {
		return err
	}
	for _, layout := range factLayout {
		fact := Fact{Name: layout.name, Status: unavailable}
		if i := slices.IndexFunc(facts, func(f Fact) bool { return f.Name == layout.name }); i >= 0 {
			fact = facts[i]
			fact.Status = "measured"
		}
		f.Measures = append(f.Measures, fact)
	}
	return nil
}

func (f *Facts) findFact(name string) Fact {
	return f.Measures[slices.IndexFunc(f.Measures, func(f Fact) bool { return f.Name == name })]
}
