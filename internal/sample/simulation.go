package sample

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// simulation generates one developer's days in order, and accumulates the expected totals.
type simulation struct {
	randomSource
	shape           *shape
	language        *language
	expected        ExpectedTotals
	dayCount        int
	dailyCallCounts []int // by day index, including the day after the last

	today          time.Time
	remainingCalls int       // on the current day
	deadline       time.Time // no call starts later
	delayScale     float64   // multiplies every delay
	resumable      []*session
	rtkRuns        []rtkRun // of the current day
}

// dayActivity holds the events of one day.
type dayActivity struct {
	clientRuns    []*clientRun
	rtkRuns       []rtkRun
	daysBeforeEnd int
}

func newSimulation(opts Options) (*simulation, error) {
	selectedShape, ok := shapes[opts.Shape]
	if !ok {
		return nil, fmt.Errorf("unknown shape %q: choose from %s", opts.Shape, strings.Join(ListShapes(), ", "))
	}
	if opts.Bytes < 0 || opts.Calls < 0 || opts.Days < 0 {
		return nil, errors.New("size, calls and days cannot be negative")
	}
	calls := cmp.Or(opts.Calls, int(math.Ceil(float64(opts.Bytes)/selectedShape.bytesPerCall)), selectedShape.callCount)
	sim := &simulation{
		randomSource: newRandomSource(opts.Seed, 0),
		shape:        &selectedShape,
		expected:     ExpectedTotals{Options: opts, Sources: map[string]*Totals{}},
		// A small home has fewer days, so that its sessions keep their length.
		dayCount: cmp.Or(opts.Days, min(selectedShape.dayCount, calls/100+1)),
	}
	sim.language = newLanguage(sim.randomSource, selectedShape.words)
	sim.distributeCalls(calls)
	return sim, nil
}

func (sim *simulation) getDate(day int) time.Time {
	end := sim.expected.Options.End
	return time.Date(end.Year(), end.Month(), end.Day()+day+1-sim.dayCount, 0, 0, 0, 0, end.Location())
}

// distributeCalls sets dailyCallCounts, with low counts on weekends.
func (sim *simulation) distributeCalls(calls int) {
	cumulativeWeights := make([]float64, sim.dayCount+1)
	for day := range sim.dayCount {
		weight := 0.7 + 0.6*sim.Float64()
		if weekday := sim.getDate(day).Weekday(); weekday == time.Saturday || weekday == time.Sunday {
			weight *= pickUniform(sim.randomSource, []float64{0.0001, 0.0001, 0.25})
		}
		cumulativeWeights[day+1] = cumulativeWeights[day] + weight
	}
	countCallsBefore := func(day int) int {
		return int(math.Round(float64(calls) * cumulativeWeights[day] / cumulativeWeights[sim.dayCount]))
	}
	for day := range sim.dayCount {
		sim.dailyCallCounts = append(sim.dailyCallCounts, countCallsBefore(day+1)-countCallsBefore(day))
	}
	sim.dailyCallCounts = append(sim.dailyCallCounts, calls/sim.dayCount+1)
}

// maxStepDuration exceeds the duration of a call and its tools.
const maxStepDuration = 20 * time.Minute

func (sim *simulation) simulateDay(day int) dayActivity {
	sim.today, sim.remainingCalls, sim.delayScale = sim.getDate(day), sim.dailyCallCounts[day], 1
	sim.deadline = sim.getDate(day + 1)
	if now := sim.expected.Options.Now; !now.IsZero() && now.Before(sim.deadline) && day < sim.dayCount {
		sim.deadline = now
	}
	sim.deadline = sim.deadline.Add(-maxStepDuration)
	if sim.shape.isSingleSession {
		sim.delayScale = min(1, 300/float64(sim.remainingCalls+1))
	}

	activity := dayActivity{daysBeforeEnd: sim.dayCount - 1 - day}
	sim.rtkRuns = nil
	if sim.shape.isRTKOnly {
		sim.simulateManualCommands()
	}
	// The day of AddDay always appends to some existing files.
	minResumeCount := selectIf(day == sim.dayCount, 3, 0)
	var newResumable []*session
	for sim.remainingCalls > 0 {
		s, start := sim.selectSession(len(activity.clientRuns) < minResumeCount)
		run := sim.simulateRun(s, start)
		if run == nil {
			continue
		}
		activity.clientRuns = append(activity.clientRuns, run)
		if run.isFirst && s.agent.canFork && sim.remainingCalls > 0 && sim.drawBool(sim.shape.forkRate) {
			if forked := sim.forkSession(run); forked != nil {
				activity.clientRuns, s = append(activity.clientRuns, forked), forked.session
			}
		}
		if sim.shape.isSingleSession {
			sim.resumable = []*session{s}
		} else if s.agent.canResume {
			newResumable = append(newResumable, s)
		}
	}
	sim.resumable = append(sim.resumable, newResumable...)
	sim.resumable = sim.resumable[max(0, len(sim.resumable)-20):]

	activity.rtkRuns = sim.rtkRuns
	slices.SortStableFunc(activity.rtkRuns, func(a, b rtkRun) int { return a.end.Compare(b.end) })
	slices.SortStableFunc(activity.clientRuns, func(a, b *clientRun) int { return a.start.Compare(b.start) })
	return activity
}

// drawWorkingTime returns a time between 8:30 and 18:00, most probably near midday.
func (sim *simulation) drawWorkingTime() time.Time {
	return sim.today.Add(time.Duration(sim.drawInt(8*3600+1800, 13*3600)+sim.IntN(5*3600)) * time.Second)
}

// selectSession returns the session of the next client run, and the run's start time.
func (sim *simulation) selectSession(mustContinue bool) (*session, time.Time) {
	start := sim.drawWorkingTime()
	switch {
	case len(sim.resumable) > 0 && sim.shape.isSingleSession:
		s, morning := sim.resumable[0], sim.today.Add(8*time.Hour)
		return s, selectIf(s.clock.After(morning), s.clock, morning)
	case len(sim.resumable) > 0 && (mustContinue || sim.drawBool(sim.shape.resumeRate)):
		i := sim.IntN(len(sim.resumable))
		s := sim.resumable[i]
		sim.resumable = slices.Delete(sim.resumable, i, i+1)
		return s, start
	default:
		return sim.newSession(start), start
	}
}

func (sim *simulation) newSession(start time.Time) *session {
	s := &session{
		agent:           pickWeighted(sim.randomSource, sim.shape.agents),
		id:              sim.drawUUID(),
		project:         pickSkewed(sim.randomSource, projects),
		startedAt:       start,
		totalsStartedAt: start,
		hasLongTTL:      sim.drawBool(0.4),
		subagentRate:    sim.shape.subagentRate,
	}
	s.branch = pickUniform(sim.randomSource, s.project.branches)
	s.model = pickWeighted(sim.randomSource, s.agent.models)
	if sim.shape.hasScenario {
		sim.applyScenario(s)
	}
	return s
}

// forkSession continues parent under a new session id. Like the client, it keeps
// the parent's cumulative totals and their start time.
func (sim *simulation) forkSession(parent *clientRun) *clientRun {
	s := *parent.session
	s.id, s.startedAt = sim.drawUUID(), parent.end.Add(time.Minute)
	s.cumulativeUsage, s.files = slices.Clone(s.cumulativeUsage), slices.Clone(s.files)
	forked := sim.simulateRun(&s, s.startedAt)
	if forked != nil {
		forked.copiedRun = parent
		sim.getTotals(s.agent).CopiedCalls += int64(len(parent.calls))
	}
	return forked
}

func (sim *simulation) getTotals(a *agent) *Totals {
	if sim.expected.Sources[a.source] == nil {
		sim.expected.Sources[a.source] = &Totals{}
	}
	return sim.expected.Sources[a.source]
}

// The day indexes of the demo's scenario. In its last week, one project switches to
// the most expensive model and starts more subagents.
const (
	rtkInstallDay     = 14
	cavemanInstallDay = 35
)

// applyScenario adjusts a new session to the demo's scenario.
func (sim *simulation) applyScenario(s *session) {
	if s.agent != claude {
		return
	}
	s.contextTokens = int64(sim.drawInt(38_000, 52_000)) // includes the tool schemas of several MCP servers
	// Some sessions run in an environment without the hook.
	s.hasRTKHook = !sim.today.Before(sim.getDate(rtkInstallDay)) && sim.drawBool(0.9)
	if !sim.today.Before(sim.findLastMonday()) && sim.drawBool(0.7) {
		s.project, s.branch, s.model = projects[3], "feat/ledger-rewrite", fable
		s.subagentRate *= 2
	}
}

// findLastMonday returns the start of the last week that has at least one complete working day.
func (sim *simulation) findLastMonday() time.Time {
	day := sim.getDate(sim.dayCount - 2)
	return day.AddDate(0, 0, -(int(day.Weekday())+6)%7)
}
