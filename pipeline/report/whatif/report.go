// Package whatif reports what the logged calls would have cost with another model, cache lifetime or compaction threshold.
package whatif

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

// Options describes one scenario. Without a change, Load ranks the standard scenarios.
type Options struct {
	Model           string
	CacheTTL        string // 5m or 1h
	CompactAtTokens int64
	SubagentsOnly   bool
}

// Scenario is a row of the query whatif/scenarios.
type Scenario struct {
	Model             string   `json:"use_model"`
	CacheTTL          string   `json:"cache_ttl"`
	CompactAtTokens   *int64   `json:"compact_at"`
	SubagentsOnly     bool     `json:"subagents_only"`
	BaselineUSD       *float64 `json:"baseline_usd"`
	ScenarioUSD       *float64 `json:"scenario_usd"`
	SavedUSD          float64  `json:"saved_usd"`
	SavedPct          *float64 `json:"saved_pct"`
	CallCount         int64    `json:"calls"`
	ChangedCallCount  int64    `json:"changed_calls"`
	UnpricedCallCount int64    `json:"unpriced_calls"`
	CompactionCount   int64    `json:"compactions"`
}

// Report compares scenarios with the logged calls. BaselineUSD and ScenarioUSD are those of the first scenario.
type Report struct {
	BaselineUSD *float64   `json:"baseline_usd"`
	ScenarioUSD *float64   `json:"scenario_usd"`
	Scenarios   []Scenario `json:"scenarios"`
	Assumptions []string   `json:"assumptions"`
}

// Load replays the selected calls.
func Load(ctx context.Context, session *warehouse.Session, options Options) (*Report, error) {
	isRanking := options.Model == "" && options.CacheTTL == "" && options.CompactAtTokens == 0
	if isRanking && options.SubagentsOnly {
		return nil, report.NewOptionError("--subagents-only requires --use-model, --cache-ttl or --compact-at")
	}
	rows, err := warehouse.QueryRows[struct {
		Scenario
		IsUnknownModel bool `json:"is_unknown_model"`
	}](ctx, session, "whatif/scenarios", struct {
		Options
		IsRanking bool
	}{options, isRanking})
	if err != nil {
		return nil, err
	}
	r := &Report{Scenarios: []Scenario{}}
	for _, row := range rows {
		if row.IsUnknownModel {
			return nil, report.NewOptionError("the model %q has no price: pass its full name, such as claude-haiku-4-5, or add it to your prices file", row.Model)
		}
		r.Scenarios = append(r.Scenarios, row.Scenario)
	}
	if len(rows) > 0 {
		r.BaselineUSD, r.ScenarioUSD = rows[0].BaselineUSD, rows[0].ScenarioUSD
	}
	r.Assumptions = listAssumptions(r.Scenarios)
	return r, nil
}

func listAssumptions(scenarios []Scenario) []string {
	assumptions := []string{
		"The replay cannot see quality. It holds the calls, their times and their output constant, although a real change can need more calls or give worse results.",
	}
	if slices.ContainsFunc(scenarios, func(s Scenario) bool { return s.Model != "" }) {
		assumptions = append(assumptions, "Another model gets the same token counts and cache hits, at its standard rates. Its tokenizer and context window may differ.")
	}
	if slices.ContainsFunc(scenarios, func(s Scenario) bool { return s.CacheTTL != "" }) {
		assumptions = append(assumptions, "The cache lifetime applies to Claude models only. It changes the price of each write, and which pauses the cache survives.")
	}
	if slices.ContainsFunc(scenarios, func(s Scenario) bool { return s.CompactAtTokens != nil }) {
		assumptions = append(assumptions, "Each compaction pays to read the context, to write a summary and to cache it. The agent is assumed not to read dropped files again.")
	}
	return assumptions
}

// ListCSVTables implements report.Report.
func (r *Report) ListCSVTables() []render.CSVTable {
	return []render.CSVTable{render.NewCSVTable(r.Scenarios)}
}

// WriteMarkdown implements report.Report.
func (r *Report) WriteMarkdown(d *render.Document) {
	d.Title("What if")
	if r.BaselineUSD == nil {
		d.Paragraph("No scenario changes a call that has a list price. Run `ingest` to fill the lake, or widen the filters.")
		return
	}
	first := r.Scenarios[0]
	d.Paragraph(render.Textf("The baseline is **%s**, for %s.", render.FormatUSD(*r.BaselineUSD), render.FormatPlural(first.CallCount, "logged call")),
		first.describeSaving(),
		report.IncludeIf(first.UnpricedCallCount > 0, render.Textf("Not compared: %s without a list price.", render.FormatPlural(first.UnpricedCallCount, "call"))))
	render.Table(d, r.Scenarios,
		render.NewTextColumn("Scenario", Scenario.formatFlags),
		render.NewNumberColumn("Cost", func(s Scenario) string { return render.FormatOptional(s.ScenarioUSD, render.FormatUSD) }),
		render.NewNumberColumn("Saved", func(s Scenario) string { return render.FormatUSD(s.SavedUSD) }),
		render.NewNumberColumn("Share", func(s Scenario) string { return render.FormatOptional(s.SavedPct, render.FormatPercent) }),
		render.NewNumberColumn("Calls changed", func(s Scenario) string { return render.FormatCount(s.ChangedCallCount) }),
		render.NewNumberColumn("Compactions", func(s Scenario) string {
			return string(report.IncludeIf(s.CompactAtTokens != nil, render.Markdown(render.FormatCount(s.CompactionCount))))
		}))
	d.Paragraph(report.IncludeIf(len(r.Scenarios) > 1, "The savings overlap and do not add up. Combine the flags to replay several changes together."))
	d.Section("Assumptions")
	d.Bullets(report.MapRows(r.Assumptions, func(text string) render.Markdown { return render.Textf("%s", text) })...)
	d.Paragraph("Usage that only a client's totals show is not replayed.", report.ListPriceNote)
}

func (s Scenario) describeSaving() render.Markdown {
	switch {
	case s.SavedUSD > 0:
		return render.Textf("With %s, the cost would have been **%s** less.", s.formatFlags(), render.FormatUSD(s.SavedUSD))
	case s.SavedUSD < 0:
		return render.Textf("With %s, the cost would have been **%s** more.", s.formatFlags(), render.FormatUSD(-s.SavedUSD))
	default:
		return render.Textf("With %s, the cost would have been the same.", s.formatFlags())
	}
}

// formatFlags returns the flags of the command that replays s.
func (s Scenario) formatFlags() string {
	var flags []string
	if s.Model != "" {
		flags = append(flags, "--use-model "+s.Model)
	}
	if s.CacheTTL != "" {
		flags = append(flags, "--cache-ttl "+s.CacheTTL)
	}
	if s.CompactAtTokens != nil {
		flags = append(flags, fmt.Sprint("--compact-at ", *s.CompactAtTokens))
	}
	if s.SubagentsOnly {
		flags = append(flags, "--subagents-only")
	}
	return strings.Join(flags, " ")
}
