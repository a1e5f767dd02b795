package claude_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source/claude"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/schema"
)

// The startTime is 2026-12-28T10:00:00Z.
const costStateLine = `{"type":"cost-state","sessionId":"s1","startTime":1798452000000,"modelUsage":{"opus":{"inputTokens":5,"costUSD":1}}}` + "\n"

func TestTotalsCoverCallsWhenClockIsWrong(t *testing.T) {
	const (
		hour7, hour8, hour10, hour11 = "2026-12-28T07", "2026-12-28T08", "2026-12-28T10", "2026-12-28T11"
		farPast, farFuture           = "2021-01-01T00", "2077-01-01T00"
	)
	for name, test := range map[string]struct {
		callHours []string
		expected  [3]string // occurred_at, counted_from, counted_until
	}{
		"correct clock":                    {[]string{hour10, hour11}, [3]string{hour11, "", ""}},
		"calls of an earlier run":          {[]string{hour7, hour11}, [3]string{hour11, "", ""}},
		"step back":                        {[]string{hour10, hour7, hour8}, [3]string{hour8, hour7, hour10}},
		"step back before the first line":  {[]string{hour7, hour8}, [3]string{hour8, hour7, ""}},
		"step back within an earlier run":  {[]string{hour8, hour7, hour11}, [3]string{hour11, "", ""}},
		"one line far in the past":         {[]string{hour10, farPast, hour11}, [3]string{hour11, farPast, ""}},
		"last line far in the future":      {[]string{hour10, farFuture}, [3]string{hour10, "", farFuture}},
		"one line outside the valid range": {[]string{hour10, "9999-01-01T00", hour11}, [3]string{hour11, "", ""}},
	} {
		t.Run(name, func(t *testing.T) {
			var log string
			for i, hour := range test.callHours {
				log += strings.Replace(formatResponse(0, fmt.Sprint(idA, i), "", defaultUsage), hour10, hour, 1)
			}
			total := sourcetest.ListRecords[schema.ClientTotal](readFiles(t, map[string]string{sessionPath: log + costStateLine}))[0]
			var actual [3]string
			for i, at := range []schema.Time{total.OccurredAt, total.CountedFrom, total.CountedUntil} {
				if at != 0 {
					actual[i] = at.UTC().Format("2006-01-02T15")
				}
			}
			sourcetest.AssertEqual(t, test.expected, actual)
			sourcetest.AssertEqual(t, "/work/shop", total.Project)
		})
	}
}

const (
	ledgerPath = "AppData/Local/Claude-3p/local-agent-mode-sessions/a/b/usage-ledger/2026-12-28.ndjson"
	ledgerLine = `{"ts":1798452000000,"sessionId":"s1","models":{"opus":{"inputTokens":1,"cacheReadTokens":2,"cacheWriteTokens":3,` +
		`"outputTokens":4,"webSearchRequests":5,"cost":{"usd":0.5}}}}` + "\n"
)

func TestDesktopLedgerIsStoredAsIncrements(t *testing.T) {
	rows := readFiles(t, map[string]string{
		ledgerPath: ledgerLine + strings.Replace(ledgerLine, "1798452000000", "1798452060000", 1) + strings.Replace(ledgerLine, "s1", "", 1),
		strings.Replace(ledgerPath, "usage-ledger", "outputs", 1): "not a ledger\n",
	})
	var actual []string
	for _, c := range sourcetest.ListRecords[schema.ClientTotal](rows) {
		actual = append(actual, fmt.Sprint([]any{
			c.SessionID, c.OccurredAt.UTC().Minute(), c.IsIncrement, c.InputTokens, c.CacheReadTokens, c.CacheWriteUnknownTokens,
			c.OutputTokens, c.WebSearchRequests, c.ReportedCostUSD.Value,
		}))
	}
	sourcetest.AssertEqual(t, []string{"[s1 0 true 1 2 3 4 5 0.5]", "[s1 1 true 1 2 3 4 5 0.5]"}, actual)
	sourcetest.AssertEqual(t, 1, len(sourcetest.ListRecords[schema.SkippedRecord](rows)))
	sourcetest.AssertEqual(t, nil, formatCalls(rows))
}

func FuzzLedger(f *testing.F) { sourcetest.Fuzz(f, claude.Adapter{}, ledgerPath, ledgerLine) }
