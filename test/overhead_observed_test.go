package test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/tokenlake/tokenlake/internal/cli/reportcmd"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
)

// cavemanStudy builds a home in which each session has one mode.
type cavemanStudy struct {
	transcript, log strings.Builder
	sessions, day   int
	omitsContent    bool
}

func (s *cavemanStudy) addSession(model, mode string, responses, outputTokens int) {
	s.sessions++
	at := time.Date(2026, 6, 1+s.day, 0, s.sessions, 0, 0, time.UTC)
	fmt.Fprintf(&s.log, `{"ts":%d,"mode":%q,"session_id":"s%d"}`+"\n", at.UnixMilli(), mode, s.sessions)
	content := `[{"type":"text","text":"Done."}]`
	if s.omitsContent {
		content = "[]"
	}
	for i := range responses {
		fmt.Fprintf(&s.transcript, `{"type":"assistant","sessionId":"s%d","timestamp":%q,"message":{"id":"m%[1]d-%[3]d","model":%q,`+
			`"content":%s,"stop_reason":"end_turn","usage":{"cache_read_input_tokens":1000,"output_tokens":%d}}}`+"\n",
			s.sessions, at.Format(time.RFC3339), i, model, content, outputTokens)
	}
}

type observedEffect struct {
	Model     string   `json:"model_name"`
	Reduction *float64 `json:"reduction"`
	Low       float64  `json:"reduction_low"`
	High      float64  `json:"reduction_high"`
	Finding   string   `json:"finding"`
}

func (s *cavemanStudy) ingestLake(t *testing.T) testLake {
	l := newLake(t)
	l.ingest(sourcetest.WriteHome(t, map[string]string{
		".claude/projects/p/all.jsonl": s.transcript.String(), ".claude/.caveman-mode-log.jsonl": s.log.String(),
	}))
	return l
}

func (s *cavemanStudy) queryEffects(t *testing.T) []observedEffect {
	return queryRows[observedEffect](s.ingestLake(t), "from overhead_observed order by model_name")
}

func TestObservedEffectMatchesWorkedExample(t *testing.T) {
	var s cavemanStudy
	for i, on := range []int{80, 90, 100, 110, 120} {
		s.addSession("claude-sonnet-4-5", "full", 6, on)
		s.addSession("claude-sonnet-4-5", "off", 6, 200)
		s.addSession("claude-sonnet-4-5", "commit", 6, 40)
		s.addSession("few-responses", "full", 5, on)
		s.addSession("few-responses", "off", 6, 200)
		s.addSession("few-sessions", "off", 50, 200)
		if i > 0 {
			s.addSession("few-sessions", "full", 50, on)
		}
	}
	effects := s.queryEffects(t)
	// The five means have a standard error of sqrt(250/5) in 100, and t is 2.776 at four degrees of freedom.
	factor := math.Exp(2.776 * math.Sqrt(50) / 100)
	if e := effects[0]; *e.Reduction != 0.5 || math.Abs(e.Low-(1-0.5*factor)) > 1e-3 || math.Abs(e.High-(1-0.5/factor)) > 1e-3 ||
		e.Finding != "above break-even" {
		t.Errorf("actual %+v, expected a reduction of half within a factor of %.3f", e, factor)
	}
	for _, e := range []observedEffect{effects[1], effects[2]} {
		if e.Reduction != nil || e.Finding != "too little data" {
			t.Errorf("%s was not withheld: %+v", e.Model, e)
		}
	}
}

// The second week has 30 responses of 1,000 tokens at $15 per million. Their rules cost 30 x 1,250 x $0.30 per million.
func TestVerdictFollowsObservedReduction(t *testing.T) {
	const outputUSD, rulesUSD = 0.45, 0.01125
	for name, c := range map[string]struct {
		offTokens    int
		omitsContent bool
		verdict      string
	}{
		"shorter":            {1250, false, "pays"},
		"longer":             {900, false, "turn-off"},
		"unknown prose size": {1250, true, "pays"},
	} {
		t.Run(name, func(t *testing.T) {
			s := cavemanStudy{omitsContent: c.omitsContent}
			for range 5 {
				s.addSession("claude-sonnet-4-5", "off", 6, c.offTokens)
			}
			s.day = 7
			for range 5 {
				s.addSession("claude-sonnet-4-5", "full", 6, 1000)
			}
			l := s.ingestLake(t)
			expectedUSD := outputUSD*(float64(c.offTokens)/1000-1) - rulesUSD
			total := runJSONReport[jsonTree](l, "overhead").getPath("total")
			week := runJSONReport[jsonTree](l, "week", "--week", "2026-06-08").getPath("savers").listItems()[0]
			for _, actual := range []jsonTree{total, week} {
				if netUSD, _ := actual.getPath("net_usd").value.(float64); math.Abs(netUSD-expectedUSD) > 1e-9 {
					t.Errorf("net_usd is %v, expected %v", netUSD, expectedUSD)
				}
			}
			if verdict := total.getPath("verdict").value; verdict != c.verdict {
				t.Errorf("the verdict is %v, expected %s", verdict, c.verdict)
			}
			if line := l.requireSuccess(reportcmd.Program, "overhead", "--share"); !strings.Contains(line, fmt.Sprintf("$%.2f", math.Abs(expectedUSD))) {
				t.Errorf("the share line lacks the net of %v: %s", expectedUSD, line)
			}
		})
	}
}

// A session's responses are identical here, so an interval over responses would be far too narrow.
func TestObservedIntervalCoversTrueReduction(t *testing.T) {
	const studies, reduction = 100, 0.3
	var s cavemanStudy
	random := rand.New(rand.NewPCG(1, 2))
	add := func(study int, mode string, mean float64) {
		s.addSession(fmt.Sprint("model-", study), mode, 4+random.IntN(5), int(mean*(0.4+1.2*random.Float64())))
	}
	for study := range studies {
		for range 8 {
			add(study, "full", 500*(1-reduction))
			add(study, "off", 500)
		}
	}
	covered := 0
	for _, e := range s.queryEffects(t) {
		if e.Low < reduction && reduction < e.High {
			covered++
		}
	}
	if covered < 90 {
		t.Errorf("%d of %d intervals contain the true reduction, expected about 95", covered, studies)
	}
}
