package test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// contextAmount is the tokens and the microdollars of one component on one day.
type contextAmount struct{ Tokens, Microdollars float64 }

// contextSimulator is the reference for context_costs. It stores every component's
// size and updates it at each call, where the SQL uses suffix sums.
type contextSimulator struct {
	*transcript
	prefixTokens, promptTokens int
	conversation               map[string]float64
	amounts                    map[string]contextAmount // by day and component
}

// addCall logs a call whose prompt has changed by growthTokens, of which addedTokens names the new ones.
func (s *contextSimulator) addCall(growthTokens int, addedTokens map[string]float64, isCacheMiss bool) {
	const writeRate, readRate = 3.75, 0.3
	s.promptTokens += growthTokens
	var newTokens float64
	for _, tokens := range addedTokens {
		newTokens += tokens
	}
	oldTokens, oldRate := s.promptTokens-int(newTokens), readRate
	if isCacheMiss {
		oldRate = writeRate
		s.addResponse(0, 0, s.promptTokens)
	} else {
		s.addResponse(0, oldTokens, int(newTokens))
	}
	addAmount := func(component string, tokens, rate float64) {
		if key := s.now.Format(time.DateOnly) + " " + component; tokens > 0 {
			s.amounts[key] = contextAmount{s.amounts[key].Tokens + tokens, s.amounts[key].Microdollars + tokens*rate}
		}
	}
	addAmount("prefix", float64(s.prefixTokens), oldRate)
	for component, tokens := range s.conversation {
		addAmount(component, tokens, oldRate)
	}
	for component, tokens := range addedTokens {
		addAmount(component, tokens, writeRate)
		s.conversation[component] += tokens
	}
}

func (s *contextSimulator) addRandomCall(random *rand.Rand) {
	if random.IntN(20) == 0 {
		s.now = s.now.Add(9 * time.Hour)
	}
	conversationTokens, isCacheMiss := s.promptTokens-s.prefixTokens, random.IntN(10) == 0
	switch choice := random.IntN(12); {
	case choice == 0 && conversationTokens > 500:
		s.addCompaction()
		clear(s.conversation)
		s.addCall(500-conversationTokens, map[string]float64{"compaction_summary": 500}, isCacheMiss)
	case choice == 1 && conversationTokens > 0:
		removedTokens := 1 + random.IntN(conversationTokens)
		for component := range s.conversation {
			s.conversation[component] *= 1 - float64(removedTokens)/float64(conversationTokens)
		}
		s.addCall(-removedTokens, nil, isCacheMiss)
	case choice == 2: // the prompt grows without a logged text
		s.addCall(170, map[string]float64{"assistant_output": 100, "unattributed": 70}, isCacheMiss)
	default:
		resultTokens := 1 + random.IntN(300)
		s.runTool("Read", "/a", 3*resultTokens)
		s.addCall(100+resultTokens, map[string]float64{"assistant_output": 100, "tool_results": float64(resultTokens)}, isCacheMiss)
	}
}

func TestContextCostsMatchSimulation(t *testing.T) {
	t.Parallel()
	random, expected := rand.New(rand.NewPCG(1, 2)), map[string]contextAmount{}
	var transcripts []*transcript
	for i := range 5 {
		s := &contextSimulator{newTranscript(fmt.Sprint("s", i)), 9000, 9000, map[string]float64{}, expected}
		s.addCall(0, nil, true)
		for range 200 {
			s.addRandomCall(random)
		}
		transcripts = append(transcripts, s.transcript)
	}
	l := ingestTranscripts(t, transcripts...)
	for _, firstDay := range []string{"2026-12-01", "2026-12-24"} {
		actual := map[string]contextAmount{}
		for _, row := range queryRows[struct {
			Key string
			contextAmount
		}](l, `select day || ' ' || component as key, sum(tokens) as tokens, 1e6 * sum(cost_usd) as microdollars
			from context_costs group by all`, "--since", firstDay, "--tz", "UTC") {
			actual[row.Key] = row.contextAmount
		}
		maps.DeleteFunc(expected, func(key string, _ contextAmount) bool { return key < firstDay })
		if diff := cmp.Diff(expected, actual, cmpopts.EquateApprox(1e-9, 1e-6)); diff != "" || len(actual) == 0 {
			t.Errorf("since %s (-expected +actual):\n%s", firstDay, diff)
		}
	}
}

// The product of 200 factors of 1/1000 is below the smallest double.
func TestContextAddsUpAfterRepeatedShrinking(t *testing.T) {
	t.Parallel()
	session := newTranscript("s").addResponse(1000, 0, 0).repeat(200, func(s *transcript) *transcript {
		return s.addResponse(11_000, 0, 0).addResponse(1010, 0, 0)
	})
	if failingRows := queryRows[any](ingestTranscripts(t, session), "from check_context_adds_up"); len(failingRows) > 0 {
		t.Errorf("failing rows: %v", failingRows)
	}
}
