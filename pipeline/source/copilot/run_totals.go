package copilot

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/schema"
)

// run is one process of the CLI, from the start or resumption of a session to its shutdown.
type run struct {
	StartedAt     schema.Time `json:",omitempty"`
	ResponseCount int64       `json:",omitempty"`
	LastAPICallID string      `json:",omitempty"`
	// PreviousTotals are those of the last shutdown, by model.
	PreviousTotals map[string]modelTotal `json:",omitempty"`
}

// modelMetrics is the usage of one model in a shutdown event.
type modelMetrics struct {
	Requests struct {
		Count source.Count `json:"count"`
	} `json:"requests"`
	Usage     usage   `json:"usage"`
	NanoUnits float64 `json:"totalNanoAiu"`
}

// modelTotal is modelMetrics with disjoint counts.
type modelTotal struct {
	Requests, Input, CacheRead, CacheWrite, Output int64
	NanoUnits                                      float64
}

func (m modelTotal) subtract(other modelTotal) modelTotal {
	return modelTotal{
		m.Requests - other.Requests, m.Input - other.Input, m.CacheRead - other.CacheRead,
		m.CacheWrite - other.CacheWrite, m.Output - other.Output, m.NanoUnits - other.NanoUnits,
	}
}

func (p *eventParser) startRun(e *decodedEvent, _ *source.Sink) {
	source.CopyIfChanged(&p.Project, cmp.Or(e.Context.Directory, p.Project))
	source.CopyIfChanged(&p.Branch, e.Context.Branch)
	p.Run = run{StartedAt: e.attribution.OccurredAt, PreviousTotals: p.Run.PreviousTotals}
	p.OpenCalls, p.IsCompacting = nil, false
}

// countResponse counts the consecutive messages of one response once.
func (p *eventParser) countResponse(e *decodedEvent, _ *source.Sink) {
	if e.APICallID == "" || e.APICallID != p.Run.LastAPICallID {
		p.Run.ResponseCount++
	}
	source.CopyIfChanged(&p.Run.LastAPICallID, e.APICallID)
}

// isCumulative reports whether totals include the previous shutdown's. Some versions
// restart their counters in each run, and a log names only the version that began it.
func (r *run) isCumulative(totals map[string]modelTotal) bool {
	var newRequestCount int64
	for model, previous := range r.PreviousTotals {
		if d := totals[model].subtract(previous); min(d.Requests, d.Input, d.CacheRead, d.CacheWrite, d.Output) < 0 {
			return false
		}
	}
	for model, total := range totals {
		newRequestCount += total.Requests - r.PreviousTotals[model].Requests
	}
	return newRequestCount >= r.ResponseCount
}

// endRun adds what each model used during the run. SQL subtracts the calls that the database has
// for that time, so the totals add to spend only where a version logs no single calls.
func (p *eventParser) endRun(e *decodedEvent, out *source.Sink) {
	totals := map[string]modelTotal{}
	for model, metrics := range e.ModelMetrics {
		counts := metrics.Usage.toCounts()
		totals[strings.Clone(model)] = modelTotal{
			metrics.Requests.Count.Int(), counts.InputTokens, counts.CacheReadTokens, counts.CacheWriteUnknownTokens, counts.OutputTokens, metrics.NanoUnits,
		}
	}
	ended := p.Run
	p.Run = run{StartedAt: e.attribution.OccurredAt, PreviousTotals: totals}
	if e.Watermarks.IsObject() || e.attribution.IsCopy { // a version with watermarks logs every call
		return
	}
	if !ended.isCumulative(totals) {
		ended.PreviousTotals = nil
	}
	var rows []*schema.ClientTotal
	var snapshotTokens int64
	for _, model := range slices.Sorted(maps.Keys(totals)) {
		used := totals[model].subtract(ended.PreviousTotals[model])
		if tokenCount := used.Input + used.CacheRead + used.CacheWrite + used.Output; tokenCount > 0 {
			snapshotTokens += tokenCount
			rows = append(rows, &schema.ClientTotal{
				ID: schema.NewID(Name+"-total", e.ID, e.Timestamp, model), Attribution: e.attribution, StartedAt: ended.StartedAt, Model: model,
				InputTokens: used.Input, CacheReadTokens: used.CacheRead, CacheWriteUnknownTokens: used.CacheWrite, OutputTokens: used.Output,
				ReportedCostUSD: schema.Positive(used.NanoUnits / nanoUnitsPerUSD),
			})
		}
	}
	for _, row := range rows {
		row.SnapshotTokens = snapshotTokens
		out.Add(row)
	}
}
