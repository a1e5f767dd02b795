package test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/tokenlake/tokenlake/pipeline/report/cache"
)

func TestCorpusSidCodeCacheView(t *testing.T) {
	type groups = map[string]cache.LedgerUsage
	type view struct {
		Overall     cache.LedgerUsage
		Untrusted   int64  `json:"excluded_untrusted"`
		WithoutHost int64  `json:"without_host"`
		Models      groups `json:"by_model"`
		Days        groups `json:"by_day"`
		Weeks       groups `json:"by_week"`
		Months      groups `json:"by_month"`
		Sparkline   string `json:"sparkline_by_day"`
	}
	indexByKey := func(rows []cache.LedgerUsage) groups {
		keyed := groups{}
		for _, row := range rows {
			keyed[row.Key] = row
		}
		return keyed
	}
	forEachCorpusCase(t, "sid-code/*", func(c corpusCase) {
		c.Parallel()
		l := newLake(c)
		l.ingest(c.copyDirectory("home"))
		loadLedger := func(period string) *cache.LedgerCache { // sid-code's days are in UTC, regardless of --tz
			return runJSONReport[cache.Report](l, "cache", "--period", period, "--tz", "Asia/Tokyo").SidCode
		}
		days := loadLedger("day")
		actual := view{
			days.Overall, days.ExcludedUntrusted, days.WithoutHost, indexByKey(days.Models),
			indexByKey(days.Periods), indexByKey(loadLedger("week").Periods), indexByKey(loadLedger("month").Periods), days.Sparkline,
		}
		expected := readTruth[struct {
			View view `json:"sid_code_cache_view"`
		}](c).View
		if diff := cmp.Diff(expected, actual, cmpopts.EquateApprox(0, 1e-6), cmpopts.IgnoreFields(cache.LedgerUsage{}, "Key")); diff != "" {
			c.Errorf("(-expected +actual):\n%s", diff)
		}
	})
}

func TestCorpusSidCodeCacheBreaks(t *testing.T) {
	type counts struct {
		Total     int64
		Untrusted int64            `json:"excluded_untrusted"`
		Causes    map[string]int64 `json:"by_category"`
		Advice    []string
	}
	forEachCorpusCase(t, "sid-code/*", func(c corpusCase) {
		c.Parallel()
		home, l := c.copyDirectory("home"), newLake(c)
		// truth.json covers the client's log, without the breaks that its calls reveal.
		requireNoError(c, os.RemoveAll(filepath.Join(home, ".sid-code", "trajectories")))
		l.ingest(home)
		history := runJSONReport[cache.Breaks](l, "cache", "--history")
		actual := counts{history.Total.BreakCount + history.Total.UntrustedCount, history.Total.UntrustedCount, map[string]int64{}, []string{}}
		for _, cause := range history.Causes {
			actual.Causes[cause.Cause] = cause.BreakCount
		}
		for _, advice := range history.Advice {
			actual.Advice = append(actual.Advice, advice.Remedy)
		}
		expected := readTruth[struct {
			Breaks counts `json:"cache_breaks"`
		}](c).Breaks
		if diff := cmp.Diff(expected, actual); diff != "" {
			c.Errorf("(-expected +actual):\n%s", diff)
		}
	})
}
