package sample

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// shape holds the parameters of a kind of home.
type shape struct {
	callCount, dayCount int     // defaults
	bytesPerCall        float64 // measured; converts a size to a call count
	agents              []weighted[*agent]
	words               [2]string

	runLength       logNormal // calls per client run
	shortRunRate    float64   // share of client runs and subagents with one or two calls
	resultBytes     logNormal // of a tool call
	resumeRate      float64   // share of client runs that continue an earlier day's session
	forkRate        float64   // share of new sessions that are forked
	subagentRate    float64   // share of tool calls that start a subagent
	logDumpRate     float64   // share of shell calls whose result has the maximum size
	isSingleSession bool

	toolKinds        []weighted[toolKind]
	promptBytes      logNormal
	thinkingBytes    logNormal
	thinkingRate     float64 // share of calls with a thinking block
	parallelToolRate float64 // probability that another tool call follows in the same response
	imageRate        float64 // share of file reads that return an image

	hasLongCommands  bool // shell commands are scripts, some with a heredoc
	hasContextLines  bool // the client logs the context that it adds to each request
	hasProgressLines bool // Claude Code writes progress lines
	hasRequestLines  bool // Claude Code writes attachment and api-request lines
	isMinimal        bool // no tool calls, and only the usage fields of a Claude Code line
	hasScenario      bool // see applyScenario
	isRTKOnly        bool // no transcripts; calls are rows of rtk's database
}

// mix has the byte distribution of older Claude Code logs, which TestByteMix asserts.
var mix = shape{
	callCount: 139_000, dayCount: 180, bytesPerCall: 14_390,
	agents: newSingleAgentMix(claude), words: english,
	runLength: logNormal{39, 1.1, 900}, shortRunRate: 0.68, resultBytes: logNormal{970, 1.665, 700_000},
	resumeRate: 0.06, forkRate: 0.01, subagentRate: 0.024, logDumpRate: 0.0003, hasProgressLines: true,
	toolKinds:   []weighted[toolKind]{{38, shellTool}, {31, readTool}, {17, editTool}, {11, searchTool}, {3, mcpTool}},
	promptBytes: logNormal{110, 1, 8_000}, thinkingBytes: logNormal{150, 1, 12_000}, thinkingRate: 0.36, parallelToolRate: 0.15,
}

func newSingleAgentMix(a *agent) []weighted[*agent] { return []weighted[*agent]{{1, a}} }

// deriveShape returns mix after modify. bytesPerCall is the measured value for the result.
func deriveShape(bytesPerCall float64, modify func(*shape)) shape {
	s := mix
	s.bytesPerCall, s.callCount = bytesPerCall, int(2e9/bytesPerCall)
	modify(&s)
	return s
}

var shapes = map[string]shape{
	"mix": mix,
	"demo": deriveShape(9_300, func(s *shape) {
		s.callCount, s.dayCount, s.hasScenario, s.hasProgressLines = 10_000, 91, true, false
		s.agents = []weighted[*agent]{{74, claude}, {17, codex}, {3, gemini}, {3, pi}, {3, openCode}}
		s.runLength, s.shortRunRate, s.resultBytes = logNormal{30, 0.9, 300}, 0.12, logNormal{800, 1.5, 400_000}
		s.resumeRate, s.forkRate, s.subagentRate, s.logDumpRate = 0.2, 0.03, 0.015, 0.002
	}),
	// claude and codex have the line types and sizes of public transcripts of those clients.
	"claude": deriveShape(52_000, func(s *shape) {
		s.hasLongCommands, s.hasContextLines, s.hasProgressLines = true, true, false
		s.runLength, s.shortRunRate, s.resultBytes, s.forkRate = logNormal{20, 0.9, 300}, 0.1, logNormal{1_100, 1.6, 50_000}, 0.8
		s.toolKinds = []weighted[toolKind]{{70, shellTool}, {12, readTool}, {7, editTool}, {3, searchTool}, {8, mcpTool}}
		s.thinkingBytes, s.thinkingRate, s.parallelToolRate, s.imageRate = logNormal{1_100, 1, 30_000}, 0.9, 0.43, 0.33
	}),
	"codex": deriveShape(32_000, func(s *shape) {
		s.agents, s.hasContextLines, s.hasLongCommands = newSingleAgentMix(codex), true, true
		s.runLength, s.shortRunRate, s.resultBytes = logNormal{35, 0.9, 300}, 0.1, logNormal{2_000, 1.5, 100_000}
		s.toolKinds = []weighted[toolKind]{{75, shellTool}, {5, readTool}, {18, editTool}, {2, mcpTool}}
		s.promptBytes, s.thinkingBytes, s.thinkingRate = logNormal{4_000, 1.2, 60_000}, logNormal{220, 1, 12_000}, 0.8
		s.parallelToolRate, s.imageRate = 0.27, 0.6
	}),
	"claude-and-codex": deriveShape(10_500, func(s *shape) { s.agents = []weighted[*agent]{{93, codex}, {7, claude}} }),
	"savers":           deriveShape(14_000, func(s *shape) { s.hasScenario = true }),
	"tiny": deriveShape(4_240, func(s *shape) {
		s.callCount, s.runLength, s.resumeRate, s.forkRate = 100_000, logNormal{1, 0, 1}, 0, 0
	}),
	"huge": deriveShape(13_100, func(s *shape) { s.isSingleSession, s.forkRate, s.subagentRate = true, 0, 0 }),
	"attachments": deriveShape(54_000, func(s *shape) {
		s.hasRequestLines, s.hasProgressLines = true, false
		s.runLength, s.shortRunRate, s.resultBytes, s.subagentRate = logNormal{2.5, 0.6, 30}, 0, logNormal{200, 1, 20_000}, 0
	}),
	"forks":    deriveShape(18_000, func(s *shape) { s.forkRate = 0.85 }),
	"nonlatin": deriveShape(14_000, func(s *shape) { s.words = nonLatin }),
	"dense": deriveShape(378, func(s *shape) {
		s.callCount, s.dayCount, s.isMinimal = 10_000_000, 730, true
		s.runLength, s.shortRunRate, s.forkRate, s.resumeRate = logNormal{250, 0.6, 900}, 0, 0, 0
	}),
	"gemini":        deriveShape(9_100, func(s *shape) { s.agents = newSingleAgentMix(gemini) }),
	"pi":            deriveShape(5_200, func(s *shape) { s.agents = newSingleAgentMix(pi) }),
	"opencode":      deriveShape(7_700, func(s *shape) { s.agents = newSingleAgentMix(openCode) }),
	"opencode-json": deriveShape(5_400, func(s *shape) { s.agents, s.callCount = newSingleAgentMix(openCodeJSON), 20_000 }),
	"sid-code":      deriveShape(860, func(s *shape) { s.agents, s.callCount = newSingleAgentMix(sidCode), 200_000 }),
	"rtk":           deriveShape(250, func(s *shape) { s.isRTKOnly, s.callCount, s.dayCount = true, 1_000_000, 90 }),
}

// ListShapes returns the valid values of Options.Shape.
func ListShapes() []string { return slices.Sorted(maps.Keys(shapes)) }

// ParseSize parses a value of Options.Bytes such as "2GB" or "0.5mb". Units are powers of 1000.
func ParseSize(s string) (int64, error) {
	number, unit := strings.ToUpper(s), 1.0
	for suffix, bytes := range map[string]float64{"KB": 1e3, "MB": 1e6, "GB": 1e9} {
		if rest, ok := strings.CutSuffix(strings.ToUpper(s), suffix); ok {
			number, unit = rest, bytes
		}
	}
	n, err := strconv.ParseFloat(number, 64)
	if n *= unit; err == nil && n >= 1 && n < 1e15 {
		return int64(n), nil
	}
	return 0, fmt.Errorf("invalid size %q: expected a number and a unit, such as 50MB or 2GB", s)
}
