package sample

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Delays and durations, in milliseconds.
var (
	userDelay        = logNormal{50_000, 1.1, 1_200_000}
	idleDelay        = logNormal{2_400_000, 0.6, 7_200_000}
	responseDuration = logNormal{5_000, 0.7, 90_000}
	shellDuration    = logNormal{900, 1.5, 120_000}
	toolDuration     = logNormal{60, 1, 5_000}
)

const compactionThreshold = 165_000 // in tokens of context

func (sim *simulation) advanceClock(s *session, distribution logNormal) time.Time {
	s.clock = s.clock.Add(time.Duration(float64(sim.drawLogNormal(distribution))*sim.delayScale+1) * time.Millisecond)
	return s.clock
}

// simulateRun simulates one client run. It returns nil if start is after the day's deadline.
func (sim *simulation) simulateRun(s *session, start time.Time) *clientRun {
	runLength := sim.shape.runLength
	if s.parent != nil {
		runLength = logNormal{14, 0.8, 90}
	}
	if sim.drawBool(sim.shape.shortRunRate) {
		runLength = logNormal{0.85, 0.5, runLength.maximum}
	}
	callCount := min(sim.drawLogNormal(runLength), sim.remainingCalls)
	if !start.Before(sim.deadline) {
		if s.parent == nil && !sim.expected.Options.Now.IsZero() || sim.shape.isSingleSession {
			sim.remainingCalls -= callCount // these calls would be after the deadline
		}
		return nil
	}

	run := &clientRun{
		session: s, shape: sim.shape, language: sim.language, seed: sim.Uint64(),
		isFirst: start.Equal(s.startedAt), start: start, calls: make([]call, 0, callCount),
	}
	s.clock = start
	if s.contextTokens == 0 {
		s.contextTokens = int64(sim.drawInt(14_000, 24_000))
	}
	if sim.shape.hasScenario {
		sim.chooseCaveman(run)
	}
	sim.remainingCalls -= callCount
	for hasPrompt := true; callCount > 0 && s.clock.Before(sim.deadline); callCount-- {
		c := sim.simulateCall(run, hasPrompt, callCount == 1)
		run.calls = append(run.calls, c)
		run.end = s.clock
		if hasPrompt = len(c.tools) == 0; hasPrompt && sim.drawBool(0.04) {
			sim.advanceClock(s, idleDelay)
		} else if hasPrompt {
			sim.advanceClock(s, userDelay)
		}
	}
	sim.remainingCalls += callCount
	s.clock = run.end
	run.totals = slices.Clone(s.cumulativeUsage)
	return run
}

func (sim *simulation) simulateCall(run *clientRun, hasPrompt, isLast bool) call {
	s, prose := run.session, sim.language.prose
	c := call{id: sim.drawID(), requestedAt: s.clock}
	if hasPrompt {
		c.prompt = prose.drawText(sim.randomSource, sim.drawLogNormal(sim.shape.promptBytes))
		s.contextTokens += c.prompt.countTokens()
	}
	if s.contextTokens > compactionThreshold {
		c.preCompactionTokens = s.contextTokens
		sim.compactContext(s)
	}
	c.usage = sim.billPrompt(s)
	c.at = sim.advanceClock(s, responseDuration)

	isFinalResponse := isLast || sim.shape.isMinimal || s.parent == nil && sim.drawBool(0.11)
	if sim.drawBool(sim.shape.thinkingRate) {
		c.thinking = prose.drawText(sim.randomSource, sim.drawLogNormal(sim.shape.thinkingBytes))
	}
	if isFinalResponse {
		c.reply = prose.drawText(sim.randomSource, sim.drawLogNormal(logNormal{330, 0.8, 6_000}))
	} else if sim.drawBool(0.33) {
		c.reply = prose.drawText(sim.randomSource, sim.drawLogNormal(logNormal{80, 0.6, 1_000}))
	}
	if run.hasCaveman {
		c.reply = c.reply.truncate(20 + len(c.reply)*2/5)
	}
	// Logs contain only a summary of the billed thinking.
	thinkingTokens := 8 * (c.thinking.countTokens() - 1)
	c.usage.Output = thinkingTokens + c.reply.countTokens() + int64(sim.drawLogNormal(logNormal{130, 0.9, 8_000}))
	if run.hasCaveman {
		c.usage.Output -= (c.usage.Output - thinkingTokens) / 4
	}
	if s.agent.hasReasoning && !sim.shape.isMinimal {
		c.usage.Reasoning = thinkingTokens
	}
	for hasMore := !isFinalResponse; hasMore; hasMore = len(c.tools) < 4 && sim.drawBool(sim.shape.parallelToolRate) {
		t := sim.simulateToolCall(run)
		c.tools = append(c.tools, t)
		c.usage.Output += t.editText.countTokens()
		s.contextTokens += min(t.result.countTokens(), 25_000) // clients truncate what they send
	}
	s.contextTokens += c.usage.Output - thinkingTokens

	totals := sim.getTotals(s.agent)
	totals.Calls++
	totals.add(c.usage)
	s.getRoot().addUsage(s.model, c.usage)
	return c
}

// billPrompt divides the context into cached and uncached tokens.
func (sim *simulation) billPrompt(s *session) Tokens {
	ttl := 5 * time.Minute
	if s.hasLongTTL {
		ttl = time.Hour
	}
	if s.clock.Sub(s.lastCallAt) > ttl || sim.drawBool(0.003) {
		s.cachedTokens = 0
	}
	usage := Tokens{CacheRead: s.cachedTokens, Input: int64(sim.drawInt(1, 9))}
	switch uncachedTokens := s.contextTokens - s.cachedTokens; {
	case s.model.provider != "anthropic":
		usage.Input += uncachedTokens
	case !s.agent.hasCacheTiers:
		usage.CacheWriteUnknown = uncachedTokens
	case s.hasLongTTL:
		usage.CacheWrite1h = uncachedTokens
	default:
		usage.CacheWrite5m = uncachedTokens
	}
	s.cachedTokens, s.lastCallAt = s.contextTokens, s.clock
	return usage
}

// compactContext simulates a compaction, whose call is not logged.
func (sim *simulation) compactContext(s *session) {
	usage := sim.billPrompt(s)
	usage.Output = int64(sim.drawInt(3_000, 8_000))
	if s.agent.hasClientTotals && !sim.shape.isMinimal {
		sim.getTotals(s.agent).Unlogged.add(usage)
		s.getRoot().addUsage(s.model, usage)
	}
	s.cachedTokens = 12_000 // the system prompt stays cached
	s.contextTokens = 20_000 + usage.Output
}

func (sim *simulation) simulateToolCall(run *clientRun) tool {
	s, language := run.session, sim.language
	t := tool{kind: pickWeighted(sim.randomSource, sim.shape.toolKinds), id: sim.drawID(), start: sim.advanceClock(s, toolDuration)}
	if s.parent == nil && s.agent.hasSubagents && sim.remainingCalls > 0 && sim.drawBool(s.subagentRate) {
		if t.child = sim.simulateSubagent(s); t.child != nil {
			t.kind, t.end = agentTool, sim.advanceClock(s, toolDuration)
			t.result = language.prose.drawText(sim.randomSource, sim.drawLogNormal(logNormal{1_200, 0.6, 9_000}))
			return t
		}
	}
	size, source, duration, failureRate := sim.drawLogNormal(sim.shape.resultBytes), language.logs, toolDuration, 0.02
	var pickedCommand command
	switch t.kind {
	case shellTool:
		duration, failureRate = shellDuration, 0.08
		pickedCommand = sim.pickCommand(s.project)
		t.target = language.expandTemplate(sim.randomSource, pickedCommand.template)
		if sim.shape.hasLongCommands {
			t.target = sim.generateScriptPrefix(s.project) + t.target
		}
		if sim.drawBool(sim.shape.logDumpRate) {
			size = int(sim.shape.resultBytes.maximum)
		}
		if s.agent.hasToolCalls {
			sim.getTotals(s.agent).ShellCalls++
		}
	case readTool:
		t.target, source, size = sim.pickFile(s), language.code, min(size*3/2, 90_000)
		if sim.shape.imageRate > 0 && sim.drawBool(sim.shape.imageRate) {
			t.imageBytes = sim.drawLogNormal(logNormal{150_000, 0.6, 1_000_000})
		}
	case editTool:
		t.target, source, size, failureRate = sim.pickFile(s), language.code, min(size, 40_000), 0.05
		t.editText = language.code.drawText(sim.randomSource, sim.drawLogNormal(logNormal{260, 1, 20_000}))
	case searchTool:
		t.target, size = language.expandTemplate(sim.randomSource, "§_¤"), min(size/2, 20_000)
	case mcpTool:
		t.target, duration, failureRate = pickSkewed(sim.randomSource, mcpTools), shellDuration, 0.1
	}
	if t.hasFailed = sim.drawBool(failureRate); t.hasFailed {
		size = min(size, 600)
	}
	t.result, t.end = source.drawText(sim.randomSource, size), sim.advanceClock(s, duration)
	if t.kind == shellTool && s.hasRTKHook {
		sim.applyHook(s, &t, pickedCommand.rtk)
	}
	return t
}

func (sim *simulation) pickCommand(p *project) command {
	if sim.drawBool(0.4) {
		return pickSkewed(sim.randomSource, p.commands)
	}
	return pickSkewed(sim.randomSource, commonCommands)
}

// generateScriptPrefix returns the commands that precede the last one of a script.
func (sim *simulation) generateScriptPrefix(p *project) string {
	var script strings.Builder
	appendTemplate := func(template string) { script.WriteString(sim.language.expandTemplate(sim.randomSource, template)) }
	appendTemplate("cd " + p.getDirectory() + " && ")
	if sim.drawBool(0.25) {
		appendTemplate("cat > src/¤/§_¤" + p.extension + " <<'EOF'\n")
		for size := sim.drawLogNormal(logNormal{2_000, 1, 20_000}); script.Len() < size; {
			appendTemplate(pickUniform(sim.randomSource, codeLines))
		}
		appendTemplate("EOF\n")
	}
	for range sim.drawLogNormal(logNormal{3, 0.7, 20}) {
		appendTemplate(`echo "--- ¤ ---"; ` + pickUniform(sim.randomSource, commonCommands).template + " 2>&1 && ")
	}
	return script.String()
}

// pickFile returns the path of a tool call. The session's first paths are the most probable.
func (sim *simulation) pickFile(s *session) string {
	if len(s.files) > 0 && (len(s.files) == 60 || sim.drawBool(0.45)) {
		return pickSkewed(sim.randomSource, s.files)
	}
	path := s.project.getDirectory() + sim.language.expandTemplate(sim.randomSource, "/src/¤/§_¤") + s.project.extension
	s.files = append(s.files, path)
	return path
}

// simulateSubagent simulates a subagent, and advances the parent's clock to its end.
func (sim *simulation) simulateSubagent(parent *session) *clientRun {
	r := pickSkewed(sim.randomSource, subagentTypes)
	s := &session{
		agent: parent.agent, project: parent.project, branch: parent.branch, model: parent.model,
		startedAt: parent.clock, parent: parent, agentType: r.name, hasRTKHook: parent.hasRTKHook,
	}
	if s.agent == claude {
		s.id, s.model = "a"+sim.drawHex(16), cmp.Or(r.model, s.model)
	} else {
		s.id = sim.drawUUID()
	}
	child := sim.simulateRun(s, parent.clock)
	if child != nil {
		parent.clock = child.end
	}
	return child
}
