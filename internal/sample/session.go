package sample

import (
	"fmt"
	"time"
)

// agent describes a client's behavior and its log writers.
type agent struct {
	source string
	models []weighted[*model]

	hasCacheTiers   bool // logs distinguish 5-minute from 1-hour cache writes
	hasReasoning    bool // logs count reasoning tokens
	hasToolCalls    bool
	hasSubagents    bool
	canResume       bool
	canFork         bool
	hasClientTotals bool // a cumulative total includes the calls that are not logged

	// writeTranscript writes a run to its session's files, concurrently with other sessions.
	writeTranscript func(*home, *clientRun) error
	// writeSharedFiles adds a run to the files that sessions share. It is never called concurrently.
	writeSharedFiles func(*home, *clientRun) error
}

// session is one conversation. Writers read its first group of fields concurrently
// with the simulation, so those fields are immutable.
type session struct {
	agent           *agent
	id              string
	project         *project
	branch          string
	model           *model
	startedAt       time.Time
	parent          *session // of a subagent
	agentType       string   // of a subagent
	hasLongTTL      bool     // caches for one hour
	hasRTKHook      bool
	totalsStartedAt time.Time

	clock           time.Time
	lastCallAt      time.Time
	contextTokens   int64 // the size of the next prompt
	cachedTokens    int64 // the part of contextTokens that the provider has cached
	subagentRate    float64
	files           []string
	cumulativeUsage []modelTokens // includes subagents and unlogged calls
	isCavemanActive bool
	writeDone       chan struct{} // closed when the latest run has been written
	lastLineID      string        // accessed only by the writer
}

type modelTokens struct {
	model *model
	Tokens
}

// clientRun is one process of the client, which starts or resumes a session.
type clientRun struct {
	*session
	shape         *shape
	language      *language
	seed          uint64 // for ids that only the writer needs
	isFirst       bool
	start, end    time.Time
	calls         []call
	copiedRun     *clientRun    // the history that a fork begins with
	totals        []modelTokens // the session's cumulativeUsage at the end
	hasCaveman    bool
	hasModeChange bool // caveman was enabled or disabled at the start
}

// call is one model response, with its prompt and its tool calls.
type call struct {
	id                  string
	prompt              text // empty when the call follows tool results
	requestedAt, at     time.Time
	preCompactionTokens int64 // 0 unless a compaction preceded the call
	thinking            text
	reply               text
	usage               Tokens
	tools               []tool
}

type toolKind int

const (
	shellTool toolKind = iota
	readTool
	editTool
	searchTool
	mcpTool
	agentTool
)

type tool struct {
	kind             toolKind
	id               string
	target           string // a command, path, pattern or MCP tool's name
	editText         text
	result           text
	imageBytes       int // in base64; 0 unless the result is an image
	hasFailed        bool
	start, end       time.Time
	child            *clientRun // of a subagent
	rewrittenCommand string     // by rtk's hook
}

// getName returns the argument that corresponds to t.kind.
func (t tool) getName(shell, read, edit, search, agent string) string {
	return [...]string{shellTool: shell, readTool: read, editTool: edit, searchTool: search, mcpTool: t.target, agentTool: agent}[t.kind]
}

// formatArguments returns the tool's input as JSON. command and path are the agent's keys.
func (t tool) formatArguments(command, path string) string {
	switch t.kind {
	case shellTool:
		return fmt.Sprintf(`{%q:%q}`, command, t.target)
	case readTool:
		return fmt.Sprintf(`{%q:%q}`, path, t.target)
	case editTool:
		return fmt.Sprintf(`{%q:%q,"old_string":"\treturn nil\n}","new_string":"%s"}`, path, t.target, t.editText)
	case searchTool:
		return fmt.Sprintf(`{"pattern":%q}`, t.target)
	default:
		return `{"limit":20}`
	}
}

// allSubagentCalls yields the tool calls that started a subagent.
func (s *clientRun) allSubagentCalls(yield func(tool) bool) {
	for i := range s.calls {
		for _, t := range s.calls[i].tools {
			if t.child != nil && !yield(t) {
				return
			}
		}
	}
}

// getRoot returns the session that the user started.
func (s *session) getRoot() *session {
	if s.parent != nil {
		return s.parent
	}
	return s
}

func (s *session) addUsage(m *model, usage Tokens) {
	for i := range s.cumulativeUsage {
		if s.cumulativeUsage[i].model == m {
			s.cumulativeUsage[i].add(usage)
			return
		}
	}
	s.cumulativeUsage = append(s.cumulativeUsage, modelTokens{m, usage})
}
