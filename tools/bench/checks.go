//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/tokenlake/tokenlake/internal/sample"
)

// verifyTotals compares the lake with the generator's totals, and returns the result as a table cell.
func (b *bench) verifyTotals(in input) string {
	if in.expected == nil {
		return emptyCell
	}
	result := "exact"
	for _, e := range listExpectations(in.expected) {
		rows, err := b.queryRows(in.lakeDir, e.query)
		if err != nil {
			b.reportFailure("verify totals", err)
			return failedCell
		}
		var actual []string
		for _, row := range rows {
			actual = append(actual, strings.Join(row, ","))
		}
		if slices.Sort(actual); !slices.Equal(actual, e.rows) {
			b.reportFailure("verify totals", fmt.Errorf("%s: %s\n  actual %v\nexpected %v", in.homeDir, e.query, actual, e.rows))
			result = "**wrong**"
		}
	}
	return result
}

// expectation is a query, and the sorted CSV rows that it must return.
type expectation struct {
	query string
	rows  []string
}

func listExpectations(expected *sample.ExpectedTotals) []expectation {
	formatSums := func(columns string) (sql string) {
		for column := range strings.FieldsSeq(columns) {
			sql += fmt.Sprintf(", cast(coalesce(sum(%s_tokens), 0) as bigint) as %[1]s_sum", column)
		}
		return sql
	}
	const billedColumns = "input cache_read cache_write_5m cache_write_1h cache_write_unknown output"
	formatRow := func(t sample.Tokens) string {
		return fmt.Sprintf("%d,%d,%d,%d,%d,%d", t.Input, t.CacheRead, t.CacheWrite5m, t.CacheWrite1h, t.CacheWriteUnknown, t.Output)
	}
	var calls, shell, unlogged []string
	for _, source := range slices.Sorted(maps.Keys(expected.Sources)) {
		t := expected.Sources[source]
		calls = append(calls, fmt.Sprintf("%s,%d,%s,%d", source, t.Calls, formatRow(t.Tokens), t.Reasoning))
		if t.ShellCalls > 0 {
			shell = append(shell, fmt.Sprintf("%s,%d", source, t.ShellCalls))
		}
		if t.Unlogged != (sample.Tokens{}) {
			unlogged = append(unlogged, source+","+formatRow(t.Unlogged))
		}
	}
	expectations := []expectation{
		{"select source, count(*) as n" + formatSums(billedColumns+" reasoning") + " from usage_events group by source", calls},
		{"select source, count(*) as n from tool_calls where tool_class = 'shell' group by source", shell},
		{"select source" + formatSums(billedColumns) + " from spend where scope = 'unlogged' group by source", unlogged},
	}
	if rtk := expected.RTK; rtk.Commands > 0 {
		expectations = append(expectations, expectation{
			"select count(*) as n" + formatSums("input output") + ", (select count(*) from rtk_decisions) as decisions from rtk_runs",
			[]string{fmt.Sprintf("%d,%d,%d,%d", rtk.Commands, rtk.InputTokens, rtk.OutputTokens, rtk.HookDecisions)},
		})
	}
	return expectations
}

// formatPeerShare returns the cache reads and writes that a peer counted, as a share of the
// lake's. It reveals a peer that was fast because it did not find the logs.
func (b *bench) formatPeerShare(j *job, in input) string {
	var counted struct {
		Totals                          struct{ CacheReadTokens, CacheCreationTokens float64 } // ccusage
		TotalCacheRead, TotalCacheWrite float64                                                // tokscale
	}
	output, err := os.ReadFile(j.outputPath)
	if j.err != nil || err != nil || json.Unmarshal(output, &counted) != nil {
		return failedCell
	}
	rows, err := b.queryRows(in.lakeDir, `select coalesce(sum(
		cache_read_tokens + cache_write_5m_tokens + cache_write_1h_tokens + cache_write_unknown_tokens), 0) from usage_events`)
	if err != nil {
		b.reportFailure("sum cache tokens", err)
		return failedCell
	}
	lakeTokens, err := strconv.ParseFloat(rows[0][0], 64)
	if err != nil || lakeTokens == 0 {
		return emptyCell
	}
	peerTokens := counted.Totals.CacheReadTokens + counted.Totals.CacheCreationTokens + counted.TotalCacheRead + counted.TotalCacheWrite
	return fmt.Sprintf("%.1f%%", 100*peerTokens/lakeTokens)
}
