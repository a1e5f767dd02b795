package test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/report/audit"
)

// addCall adds a call that reads and writes these numbers of cached tokens, and outputs 100.
func addCall(cacheRead, cacheWrite int) scenario {
	return func(s *transcript) *transcript { return s.addResponse(0, cacheRead, cacheWrite) }
}

func addUncachedCall(tokens int) scenario {
	return func(s *transcript) *transcript { return s.addResponse(tokens, 0, 0) }
}

func runTool(tool, target string, resultBytes int) scenario {
	return func(s *transcript) *transcript { return s.runTool(tool, target, resultBytes) }
}

func addPause(gap time.Duration) scenario {
	return func(s *transcript) *transcript { return s.advanceClock(gap) }
}

func repeatScenario(count int, build scenario) scenario {
	return func(s *transcript) *transcript { return s.repeat(count, build) }
}

// Per million tokens, Sonnet 4.5 costs $3 uncached, $0.30 from cache and $3.75 into it. The expected amounts are in
// millionths of a dollar. The first 100 tokens of a prompt's growth are the previous output, and the rest is the result.
func TestWasteEstimates(t *testing.T) {
	t.Parallel()
	first, large, small := addCall(0, 20_000), runTool("Bash", "go test ./...", 40_000), runTool("Read", "/a", 4000)
	sendLarge, rereadLarge := addCall(20_000, 10_100), addCall(30_100, 0)
	sendSmall, sendSmallAgain := addCall(20_000, 1100), addCall(21_100, 1100)
	readOnce, printFile := chainScenarios(first, small, sendSmall), runTool("Bash", "cat a.go", 4000)
	compact := (*transcript).addCompaction
	cases := []struct {
		name                  string
		build                 scenario
		large, repeated, idle float64
	}{
		{"reread twice", chainScenarios(first, large, sendLarge, rereadLarge, rereadLarge), 2 * 10_000 * 0.3, 0, 0},
		{"only sent", chainScenarios(first, large, sendLarge), 0, 0, 0},
		{"never sent", chainScenarios(first, large), 0, 0, 0},
		{"9,999 bytes", chainScenarios(first, runTool("Grep", "", 9999), sendLarge, rereadLarge), 0, 0, 0},
		{"10,000 bytes", chainScenarios(first, runTool("Grep", "", 10_000), addCall(20_000, 2600), addCall(22_600, 0)), 2500 * 0.3, 0, 0},
		{"until a compaction", chainScenarios(first, large, sendLarge, rereadLarge, compact, sendSmall), 10_000 * 0.3, 0, 0},
		{"conversation halved", chainScenarios(first, large, sendLarge, addCall(25_050, 0)), 5000 * 0.3, 0, 0},
		{"truncated by the client", chainScenarios(first, large, addCall(20_000, 3100), addCall(23_100, 0)), 3000 * 0.3, 0, 0},
		{"two share the growth", chainScenarios(first, large, large, sendLarge, rereadLarge), 10_000 * 0.3, 0, 0},
		{"without a cache", chainScenarios(addUncachedCall(20_000), large, addUncachedCall(30_100), addUncachedCall(30_100)), 10_000 * 3, 0, 0},
		{"a subagent's result", chainScenarios(first, runInSubagent(chainScenarios(first, large, sendLarge, rereadLarge)), rereadLarge), 10_000 * 0.3, 0, 0},
		{"a subagent's calls", chainScenarios(first, large, sendLarge, runInSubagent(chainScenarios(rereadLarge, rereadLarge))), 0, 0, 0},

		{"read again", chainScenarios(readOnce, small, sendSmallAgain, addCall(22_200, 0)), 0, 1000*3.75 + 1000*0.3, 0},
		{"read after an edit", chainScenarios(readOnce, runTool("Edit", "/a", 10), small, sendSmallAgain), 0, 0, 0},
		{"another range read", chainScenarios(readOnce, runTool("Read", "/a", 4004), sendSmallAgain), 0, 0, 0},
		{"another file read", chainScenarios(readOnce, runTool("Read", "/b", 4000), sendSmallAgain), 0, 0, 0},
		{"read after a compaction", chainScenarios(readOnce, compact, addCall(20_000, 500), small, addCall(20_500, 1100)), 0, 0, 0},
		{"read by a subagent", chainScenarios(readOnce, runInSubagent(readOnce)), 0, 0, 0},
		{"printed again", chainScenarios(first, printFile, sendSmall, printFile, sendSmallAgain), 0, 1000 * 3.75, 0},
		{"printed after an edit", chainScenarios(first, printFile, sendSmall, runTool("Edit", "a.go", 10), printFile, sendSmallAgain), 0, 0, 0},
		{"another file printed", chainScenarios(first, printFile, sendSmall, runTool("Bash", "cat b.go", 4000), sendSmallAgain), 0, 0, 0},
		{
			"large and read again",
			chainScenarios(first, runTool("Read", "/a", 40_000), sendLarge, runTool("Read", "/a", 40_000), addCall(30_100, 10_100), addCall(40_200, 0)),
			2 * 10_000 * 0.3, 10_000*3.75 + 10_000*0.3, 0,
		},

		{"a miss after 5 minutes", chainScenarios(first, addPause(300*time.Second), first), 0, 0, 0},
		{"a miss after longer", chainScenarios(first, addPause(301*time.Second), first), 0, 0, 20_000 * (3.75 - 0.3)},
		{"a hit after an hour", chainScenarios(first, addPause(time.Hour), addCall(20_000, 0)), 0, 0, 0},
		{
			"a large result rewritten", chainScenarios(first, large, sendLarge, rereadLarge, addPause(time.Hour), addCall(0, 30_100), rereadLarge),
			3 * 10_000 * 0.3, 0, 30_100 * (3.75 - 0.3),
		},
	}
	var transcripts []*transcript
	for i, c := range cases {
		transcripts = append(transcripts, c.build(newTranscript(fmt.Sprint("s", i))))
	}
	amounts := map[string][3]float64{}
	for _, s := range runJSONReport[audit.WasteRanking](ingestTranscripts(t, transcripts...), "audit", "--top", "0").Sessions {
		amounts[s.SessionID] = [3]float64{*s.LargeResultsUSD * 1e6, *s.RepeatedReadsUSD * 1e6, *s.IdleGapsUSD * 1e6}
	}
	for i, c := range cases {
		actual := amounts[fmt.Sprint("s", i)]
		if math.Abs(actual[0]-c.large)+math.Abs(actual[1]-c.repeated)+math.Abs(actual[2]-c.idle) > 1e-3 {
			t.Errorf("%s: the amounts are %v, expected [%v %v %v]", c.name, actual, c.large, c.repeated, c.idle)
		}
	}
}

// The counts here are inconsistent with each other and with the results, as in a log from a faulty gateway.
func TestWasteNeverExceedsCost(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(5, 5))
	var transcripts []*transcript
	for i := range 40 {
		s := newTranscript(fmt.Sprint("s", i))
		for range 40 {
			s.advanceClock(time.Duration(random.IntN(400)) * time.Second)
			if size := 2000 + random.IntN(1000); random.IntN(2) == 0 {
				s.addResponse(random.IntN(10), size*random.IntN(2), size*random.IntN(2))
			} else {
				s.runTool("Read", fmt.Sprint("/f", random.IntN(3)), 10_000<<random.IntN(2))
			}
		}
		transcripts = append(transcripts, s)
	}
	sessions := runJSONReport[audit.WasteRanking](ingestTranscripts(t, transcripts...), "audit", "--top", "0").Sessions
	if len(sessions) < len(transcripts)/2 {
		t.Errorf("only %d of %d sessions have waste", len(sessions), len(transcripts))
	}
	for _, s := range sessions {
		if *s.AvoidableUSD > *s.LoggedCostUSD {
			t.Errorf("%s: $%f of $%f is avoidable", s.SessionID, *s.AvoidableUSD, *s.LoggedCostUSD)
		}
	}
}

func TestWasteNamesEveryCommandOfAChain(t *testing.T) {
	t.Parallel()
	build := chainScenarios(addCall(0, 20_000), runTool("Bash", "git status --short && git diff", 40_000), addCall(20_000, 10_100), addCall(30_100, 0))
	causes := runJSONReport[audit.WasteRanking](ingestTranscripts(t, build(newTranscript("s"))), "audit").Causes
	if len(causes) != 1 || causes[0].Command != "git diff + git status" {
		t.Errorf("the causes are %+v, expected one that names both commands", causes)
	}
}

func TestAuditCauses(t *testing.T) {
	t.Parallel()
	// Opus 5 writes at $6.25, reads at $0.50 and outputs at $25. The last two calls are above 200,000 tokens, and
	// cost 1,033,125 + 1,378,125 millionths of a dollar. The last one writes 220,100 tokens again, at $5.75 more.
	s := newTranscript("s")
	s.model = "claude-opus-5"
	chainScenarios(addCall(0, 60_000), runTool("Read", "/a", 640_000), addCall(60_000, 160_100), addPause(time.Hour), addCall(0, 220_100))(s)
	var actual []string
	for _, cause := range runJSONReport[audit.Report](ingestTranscripts(t, s), "audit", "s").Causes {
		actual = append(actual, fmt.Sprintf("%s=%.6f", cause.Name, cause.CostUSD))
	}
	expected := []string{"large_context=2.411250", "tool_results=2.000000", "cache_breaks=1.265575", "prefix=0.780000"}
	if !slices.Equal(actual, expected) {
		t.Errorf("the causes are %v, expected %v", actual, expected)
	}
}

func TestPeriodicAdvice(t *testing.T) {
	t.Parallel()
	// Each later call pays 100,000 x $0.30 a million for the result, of which 97.5% is above the limit: $0.02925.
	rereadResult := func(tool string, callCount int) scenario {
		return chainScenarios(addCall(0, 1000), runTool(tool, "./build.sh", 400_000), addCall(1000, 100_100), repeatScenario(callCount, addCall(101_100, 0)))
	}
	// Each pause costs 100,000 x $3.45 a million. A one-hour cache would cost $0.225 more, once.
	pause := func(gap time.Duration) scenario {
		return chainScenarios(addCall(0, 100_000), repeatScenario(4, chainScenarios(addPause(gap), addCall(0, 100_000))))
	}
	// Each call above 167,000 tokens reads 137,000 fewer at $0.30. The compaction reads 20,000, writes 147,000 and
	// outputs 10,000, and the call after it writes 137,000 fewer: 707,250 - 513,750 millionths of a dollar.
	longContext := chainScenarios(addCall(0, 20_000), addCall(20_000, 170_000), repeatScenario(50, addCall(190_000, 0)))
	cases := []struct {
		name      string
		scenarios []scenario
		expected  []string
	}{
		{"under a dollar", []scenario{rereadResult("Bash", 34)}, nil},
		{"over a dollar", []scenario{rereadResult("Bash", 35)}, []string{"large-shell-result=1.02375"}},
		{"under 2%", []scenario{rereadResult("Bash", 35), repeatScenario(170, addUncachedCall(100_000))}, nil},
		{"two actions for the same dollars", []scenario{pause(10 * time.Minute)}, []string{"idle-gap=1.38000"}},
		// rtk claims 90% of the 0.375 + 60 x 0.03 dollars, which exceeds what a size limit saves on the same result.
		{"rtk", []scenario{chainScenarios(
			addCall(0, 1000), runTool("Bash", "pytest", 400_000), addCall(1000, 100_100), repeatScenario(60, addCall(101_100, 0)),
		)}, []string{"install-rtk=1.95750"}},
		{"compaction", []scenario{longContext}, []string{"compact-earlier=1.86150"}},
		{
			"three at most", []scenario{rereadResult("Bash", 40), rereadResult("Read", 60), rereadResult("Grep", 35), pause(2 * time.Hour)},
			[]string{"large-read=1.75500", "idle-gap=1.38000", "large-shell-result=1.17000"},
		},
	}
	for _, c := range cases {
		var transcripts []*transcript
		for i, build := range c.scenarios {
			transcripts = append(transcripts, build(newTranscript(fmt.Sprint("s", i))))
		}
		var actual []string
		for _, action := range runJSONReport[struct{ Advice audit.Advice }](ingestTranscripts(t, transcripts...), "week", "--week", "2026-W52").Advice {
			actual = append(actual, fmt.Sprintf("%s=%.5f", action.Name, *action.CostUSD))
		}
		if !slices.Equal(actual, c.expected) {
			t.Errorf("%s: the actions are %v, expected %v", c.name, actual, c.expected)
		}
	}
}

// Rounding errors from other threads would decide which of several equal cases is the most expensive.
func TestEqualSessionsHaveEqualWaste(t *testing.T) {
	t.Parallel()
	build := chainScenarios(addCall(0, 20_000), runTool("Bash", "go test ./...", 40_000), addCall(20_000, 10_000), repeatScenario(2, addCall(30_000, 0)))
	var transcripts []*transcript
	for i := range 12 {
		transcripts = append(transcripts, build(newTranscript(fmt.Sprint("s", i))))
	}
	rows := queryRows[struct{ Cases, Costs int }](ingestTranscripts(t, transcripts...), "select count(*) as cases, count(distinct cost_usd) as costs from waste")
	if rows[0].Cases != len(transcripts) || rows[0].Costs != 1 {
		t.Errorf("waste has %+v, expected %d cases with one cost", rows[0], len(transcripts))
	}
}
