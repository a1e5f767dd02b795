package test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
)

type modeChange struct {
	minute                  int
	session, mode, previous string
}

// findLoggedMode is the reference implementation of the attribution, for one response. log must be sorted stably by time.
func findLoggedMode(log []modeChange, session string, minute int) (mode string) {
	for _, change := range log {
		switch {
		case change.session != "" && change.session != session:
		case change.minute <= minute:
			mode = change.mode
		case mode == "":
			return change.previous
		}
	}
	return mode
}

// Few distinct minutes make ties common, and each Claude Code directory has a log of its own.
func TestAttributionFollowsRandomLogs(t *testing.T) {
	const directoryCount, minuteCount = 30, 12
	random, modes := rand.New(rand.NewPCG(3, 4)), []string{"full", "lite", "ultra", "wenyan", "off"}
	getTime := func(directory, minute int) time.Time { return time.Date(2026, 6, 1, directory, minute, 0, 0, time.UTC) }
	pickRandom := func(from []string) string { return from[random.IntN(len(from))] }

	expected := map[string]string{}
	var homes []string
	for directory := range directoryCount {
		sessions := []string{fmt.Sprint("a", directory), fmt.Sprint("b", directory), fmt.Sprint("c", directory)}
		var log []modeChange
		var logText, transcript strings.Builder
		for range 1 + random.IntN(8) {
			change := modeChange{random.IntN(minuteCount), pickRandom(append(sessions, "", "")), pickRandom(modes), pickRandom(modes)}
			log = append(log, change)
			fmt.Fprintf(&logText, `{"ts":%d,"session_id":%q,"mode":%q,"prev":%q}`+"\n",
				getTime(directory, change.minute).UnixMilli(), change.session, change.mode, change.previous)
		}
		slices.SortStableFunc(log, func(a, b modeChange) int { return a.minute - b.minute })
		for _, session := range sessions {
			for _, minute := range random.Perm(minuteCount)[:1+random.IntN(4)] {
				fmt.Fprintf(&transcript, `{"type":"assistant","sessionId":%q,"timestamp":%q,"message":{"id":"%[1]s-%[3]d","usage":{"output_tokens":%d}}}`+"\n",
					session, getTime(directory, minute).Format(time.RFC3339), minute, 100+minute)
				if mode := findLoggedMode(log, session, minute); mode != "" {
					expected[fmt.Sprint(session, " ", 100+minute)] = strings.Replace(mode, "off", "none", 1)
				}
			}
		}
		homes = append(homes, "--home="+sourcetest.WriteHome(t, map[string]string{
			".claude/projects/p/all.jsonl": transcript.String(), ".claude/.caveman-mode-log.jsonl": logText.String(),
		}))
	}

	l := newLake(t)
	l.ingest(t.TempDir(), homes...)
	actual := map[string]string{}
	for _, row := range queryRows[struct{ Response, Mode string }](l, `
		select session_id || ' ' || output_tokens as response, string_agg(mode) as mode
		from int_caveman_responses where basis = 'log' group by response`) {
		actual[row.Response] = row.Mode
	}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Errorf("(-expected +actual):\n%s", diff)
	}
}
