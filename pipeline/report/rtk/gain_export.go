package rtk

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
)

// buildJSON returns rtk's keys with their meaning before version 1.0, followed by the keys that rtk lacks.
func (g *GainReport) buildJSON() render.Object {
	t := g.total
	var object render.Object
	add := func(isIncluded bool, key string, value any) {
		if isIncluded {
			object = append(object, render.Member{Key: key, Value: value})
		}
	}
	add(true, "summary", struct {
		TotalCommands int64   `json:"total_commands"`
		TotalInput    int64   `json:"total_input"`
		TotalOutput   int64   `json:"total_output"`
		TotalSaved    int64   `json:"total_saved"`
		AvgSavingsPct float64 `json:"avg_savings_pct"`
		TotalTimeMS   int64   `json:"total_time_ms"`
		AvgTimeMS     int64   `json:"avg_time_ms"`
		Commands      int64   `json:"commands"`
		CorrectedGain
		CapTokens      int64  `json:"output_cap_tokens"`
		RecalledTokens *int64 `json:"recalled_tokens"`
	}{
		t.Commands, t.InputTokens, t.OutputTokens, t.SavedTokens, t.SavingsPct, t.TotalTimeMS, t.AvgTimeMS,
		t.Commands, t.CorrectedGain, g.capTokens, g.recalledTokens,
	})
	add(true, "recent", g.recent)
	for _, kind := range g.options.Periods {
		add(true, kind.Key, report.MapRows(report.FilterByKind(g.periods, kind.Name), gainPeriod.buildJSON))
	}
	add(true, "by_command", report.MapRows(g.listTopCommands(func(c gainCommand) int64 { return c.SavedTokens }), gainCommand.buildJSON))
	add(g.options.ShowGraph, "graph", report.MapRows(g.listGraphDays(), gainPeriod.buildJSON))
	add(g.options.ShowHistory, "history", g.history)
	add(g.options.ShowQuota, "quota", g.quota)
	add(g.options.ShowFailures, "failures", g.failures)
	return object
}

// listKeys returns the members that identify the period in rtk's output.
func (p gainPeriod) listKeys() render.Object {
	switch p.Kind {
	case report.Weekly.Name:
		return render.Object{{Key: "week_start", Value: p.Label}, {Key: "week_end", Value: p.Start.AddDays(6).String()}}
	case report.Monthly.Name:
		return render.Object{{Key: "month", Value: p.Label}}
	default:
		return render.Object{{Key: "date", Value: p.Label}}
	}
}

func (p gainPeriod) buildJSON() render.Merged {
	return render.Merged{p.listKeys(), p.GainTotals, render.Object{{Key: "recent_saved_tokens", Value: p.RecentSavedTokens}}}
}

func (c gainCommand) buildJSON() any {
	return struct {
		Label     string  `json:"rtk_cmd"`
		Count     int64   `json:"count"`
		Saved     int64   `json:"saved"`
		AvgPct    float64 `json:"avg_pct"`
		AvgTimeMS int64   `json:"avg_time_ms"`
		CorrectedGain
	}{c.Label, c.Commands, c.SavedTokens, c.AvgPct, c.AvgTimeMS, c.CorrectedGain}
}

// ListCSVTables implements report.Report.
func (g *GainReport) ListCSVTables() []render.CSVTable {
	var tables []render.CSVTable
	add := func(isIncluded bool, title string, table render.CSVTable) {
		if isIncluded {
			tables = append(tables, table.WithTitle(title))
		}
	}
	kinds := g.options.Periods
	if !g.options.ShowGraph && !g.options.ShowHistory && !g.options.ShowQuota && !g.options.ShowFailures {
		kinds = report.PeriodsOrDefault(kinds, report.Daily)
	}
	for _, kind := range kinds {
		add(true, kind.Title+" Data", newGainTable(kind, report.FilterByKind(g.periods, kind.Name)))
	}
	add(g.options.ShowGraph, "Graph", newGainTable(report.Daily, g.listGraphDays()))
	add(g.options.ShowHistory, "History", render.NewCSVTable(g.history))
	add(g.options.ShowQuota, "Quota", render.NewCSVTable(g.quota))
	add(g.options.ShowFailures, "Failures", render.NewCSVTable(g.failures.Top))
	return tables
}

func newGainTable(kind report.PeriodKind, periods []gainPeriod) render.CSVTable {
	table := render.NewCSVTable(report.MapRows(periods, func(p gainPeriod) GainTotals { return p.GainTotals }))
	roundColumns(table, 2, "savings_pct", "capped_pct")
	names := report.MapRows(gainPeriod{PeriodRow: report.PeriodRow{Kind: kind.Name}}.listKeys(), func(m render.Member) string { return m.Key })
	table.Header = append(names, table.Header...)
	for i, period := range periods {
		table.Rows[i] = append(report.MapRows(period.listKeys(), func(m render.Member) string { return render.FormatCSVField(m.Value) }), table.Rows[i]...)
	}
	return table
}

// roundColumns rounds columns as rtk's CSV does. Empty cells stay empty.
func roundColumns(table render.CSVTable, decimals int, columns ...string) {
	for _, column := range columns {
		i := slices.Index(table.Header, column)
		for _, row := range table.Rows {
			if value, err := strconv.ParseFloat(row[i], 64); err == nil {
				row[i] = strconv.FormatFloat(value, 'f', decimals, 64)
			}
		}
	}
}

// MarshalJSON implements json.Marshaler.
func (g *GainReport) MarshalJSON() ([]byte, error) { return json.Marshal(g.buildJSON()) }
