package measure

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/measure/client"
	"github.com/tokenlake/tokenlake/pipeline/measure/pack"
	"github.com/tokenlake/tokenlake/pipeline/measure/redact"
	"github.com/tokenlake/tokenlake/pipeline/measure/request"
	"github.com/tokenlake/tokenlake/pipeline/measure/sink"
)

// maxCaptureCount bounds the memory that a client in a retry loop can consume.
const maxCaptureCount = 50

// taskFormat is a subagent's task. It holds the index of the subagent's type, which taskPattern captures.
const taskFormat = client.Prompt + " (measured-subagent-%03d)"

var taskPattern = regexp.MustCompile(`measured-subagent-(\d{3,6})`)

// recorder redacts and keeps the requests of one trial, and scripts the replies.
type recorder struct {
	now func() time.Time
	// onComplete is called once, when every expected request has arrived.
	onComplete func()
	spawner    *client.Spawner // nil unless subagents are measured

	captures       map[string][]pack.Capture // by subdirectory
	agentTurnCount int
	agentTypes     []string
}

func newRecorder(now func() time.Time, onComplete func()) *recorder {
	return &recorder{now: now, onComplete: sync.OnceFunc(onComplete), captures: map[string][]pack.Capture{}}
}

// handleRequest is a sink.Handler.
func (r *recorder) handleRequest(received sink.Request) (calls []sink.ToolCall) {
	capture := pack.Capture{
		Sequence: received.Sequence, CapturedAt: r.now().UTC().Format(timestampLayout), Method: received.Method, Kind: received.Kind,
		URL: redact.URL(received.URL), Headers: redact.Headers(received.Header), BodyBytes: int64(len(received.Body)), Body: redact.Body(received.Body),
	}
	parsed, _ := request.Parse(capture.Kind, capture.URL, capture.Body) // measureCaptures reports the error
	isAgentTurn := parsed != nil && len(parsed.Tools) > 0
	if isAgentTurn {
		capture.AgentType = r.findAgentType(parsed, capture.Body)
	}
	switch {
	case capture.AgentType != "":
		if r.findSubagentCapture(capture.AgentType) == nil {
			r.captures[pack.SubagentsDirectory] = append(r.captures[pack.SubagentsDirectory], capture)
		}
	case isAgentTurn:
		if r.agentTurnCount++; r.agentTurnCount == 1 {
			r.captures[pack.CapturesDirectory] = append(r.captures[pack.CapturesDirectory], capture)
		}
		calls = r.buildScriptedReply(parsed)
	case len(r.captures[pack.CapturesDirectory]) < maxCaptureCount:
		r.captures[pack.CapturesDirectory] = append(r.captures[pack.CapturesDirectory], capture)
	}
	if r.agentTurnCount > 0 && len(r.captures[pack.SubagentsDirectory]) == len(r.agentTypes) {
		r.onComplete()
	}
	return calls
}

// buildScriptedReply returns the tool calls for the main agent's current turn.
func (r *recorder) buildScriptedReply(main *request.Request) (calls []sink.ToolCall) {
	switch {
	case r.spawner == nil:
	case r.agentTurnCount == 1:
		r.agentTypes = r.spawner.ListTypes(main)
		for index, agentType := range r.agentTypes {
			calls = append(calls, r.spawner.NewSpawnCall(main, agentType, fmt.Sprintf(taskFormat, index)))
		}
	case r.agentTurnCount == 2:
		calls = r.spawner.NewWaitCalls(main)
	}
	return calls
}

// findAgentType returns the type of the subagent that sent a request, or "" for the main agent.
// A subagent has its task in message text only, whereas the main agent has it in a tool call.
func (r *recorder) findAgentType(parsed *request.Request, body []byte) string {
	var matches [][]string
	for _, text := range parsed.Texts {
		matches = append(matches, taskPattern.FindAllStringSubmatch(text.Content, -1)...)
	}
	if len(matches) == 0 || len(matches) != len(taskPattern.FindAll(body, -1)) {
		return ""
	}
	if index, _ := strconv.Atoi(matches[0][1]); index < len(r.agentTypes) {
		return r.agentTypes[index]
	}
	return ""
}

func (r *recorder) findSubagentCapture(agentType string) *pack.Capture {
	captures := r.captures[pack.SubagentsDirectory]
	if index := slices.IndexFunc(captures, func(c pack.Capture) bool { return c.AgentType == agentType }); index >= 0 {
		return &captures[index]
	}
	return nil
}

// measureCaptures returns a row with Primary, SkippedCaptures and Subagents set.
func (r *recorder) measureCaptures(harness string) (row pack.Row) {
	var requests []*pack.Request
	for _, capture := range r.captures[pack.CapturesDirectory] {
		if measured, err := capture.Measure(harness); err != nil {
			row.SkippedCaptures = append(row.SkippedCaptures, pack.SkippedCapture{Sequence: capture.Sequence, Kind: capture.Kind, Error: err.Error()})
		} else if measured != nil {
			requests = append(requests, measured)
		}
	}
	row.Primary = pack.SelectPrimary(requests)
	for _, agentType := range r.agentTypes {
		subagent := pack.Subagent{AgentType: agentType}
		if capture := r.findSubagentCapture(agentType); capture != nil {
			subagent.Primary, _ = capture.Measure(harness) // handleRequest has parsed it
		}
		row.Subagents = append(row.Subagents, subagent)
	}
	return row
}
