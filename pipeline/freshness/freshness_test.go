package freshness_test

import (
	"testing"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/freshness"
	"github.com/tokenlake/tokenlake/pipeline/source"
)

func TestAlertCountOverSixtyNights(t *testing.T) {
	const megabyte = 1 << 20
	for name, test := range map[string]struct {
		hasModelCalls, isMissing bool
		growthPerNight           int64
		yield                    freshness.Yield
		expectedAlertCount       int
		expectsWarningAtEnd      bool
	}{
		"in use":                      {hasModelCalls: true, growthPerNight: megabyte, yield: freshness.Yield{ByteCount: megabyte, DataRowCount: 9, ChangedRowCount: 9, NewSkippedLineCount: 20}},
		"unused":                      {hasModelCalls: true},
		"database opened but unused":  {hasModelCalls: true, yield: freshness.Yield{ByteCount: megabyte}},
		"tool log without rows":       {growthPerNight: megabyte, yield: freshness.Yield{ByteCount: megabyte}},
		"copied logs":                 {hasModelCalls: true, growthPerNight: megabyte, yield: freshness.Yield{ByteCount: megabyte, DataRowCount: 9, NewSkippedLineCount: 1}},
		"uninstalled":                 {hasModelCalls: true, isMissing: true, expectedAlertCount: 1},
		"growth without calls":        {hasModelCalls: true, growthPerNight: megabyte, yield: freshness.Yield{ByteCount: megabyte}, expectedAlertCount: 9, expectsWarningAtEnd: true},
		"growth hidden by expiry":     {hasModelCalls: true, growthPerNight: -1, yield: freshness.Yield{ByteCount: megabyte}, expectedAlertCount: 9, expectsWarningAtEnd: true},
		"tool log with invalid lines": {growthPerNight: 1, yield: freshness.Yield{ByteCount: 1, NewSkippedLineCount: 1}, expectedAlertCount: 9, expectsWarningAtEnd: true},
	} {
		var state freshness.State
		now := time.Date(2027, time.January, 1, 3, 15, 0, 0, time.UTC)
		descriptor := source.Descriptor{Name: "agent", HasModelCalls: test.hasModelCalls}
		root := freshness.RootObservation{Root: source.Root{Path: "/logs"}, Exists: true, NewestLogAt: now, ByteCount: megabyte}
		state.ObserveIngest(descriptor, []freshness.RootObservation{root}, freshness.Yield{DataRowCount: 1, ChangedRowCount: 1}, now)
		alertCount := 0
		for range 60 {
			now, root.ByteCount = now.AddDate(0, 0, 1), root.ByteCount+test.growthPerNight
			if test.isMissing {
				root = freshness.RootObservation{Root: root.Root}
			}
			state.ObserveIngest(descriptor, []freshness.RootObservation{root}, test.yield, now)
			alertCount += len(state.TakeAlerts(now))
		}
		if hasWarning := len(state.ListWarnings(now)) > 0; alertCount != test.expectedAlertCount || hasWarning != test.expectsWarningAtEnd {
			t.Errorf("%s: actual %d alerts and warning %t, expected %d and %t", name, alertCount, hasWarning, test.expectedAlertCount, test.expectsWarningAtEnd)
		}
	}
}
