package client

import (
	"regexp"
	"slices"

	"github.com/tokenlake/tokenlake/pipeline/measure/request"
	"github.com/tokenlake/tokenlake/pipeline/measure/sink"
)

const taskDescription = "measure"

type arguments = map[string]any

// Spawner builds the tool calls that make a client start its subagents.
type Spawner struct {
	toolNames []string // the spawn tool's current name, then its earlier names
	// fixedTypes replaces the types that the request lists.
	fixedTypes   []string
	newArguments func(agentType, task string) arguments
	// waitCall keeps a client running whose spawn call returns immediately.
	waitCall *sink.ToolCall
}

var (
	agentListingPattern = regexp.MustCompile(`(?s)(?:Available agent types|The following sub-agents are available)(.*?)(?:\n# |\nThe following |\nWhen (?:you launch|using the) |$)`)
	agentTypePattern    = regexp.MustCompile(`(?m)^- \**([\w:.-]+)\**(?::| ->) `)
)

// ListTypes returns the subagent types that the main agent's request offers.
func (s *Spawner) ListTypes(main *request.Request) []string {
	if s.fixedTypes != nil {
		return s.fixedTypes
	}
	tool, exists := main.FindTool(s.toolNames...)
	if !exists {
		return nil
	}
	texts := []string{tool.Description}
	for _, text := range main.Texts {
		texts = append(texts, text.Content)
	}
	var types []string
	for _, text := range texts {
		for _, listing := range agentListingPattern.FindAllStringSubmatch(text, -1) {
			for _, match := range agentTypePattern.FindAllStringSubmatch(listing[1], -1) {
				types = append(types, match[1])
			}
		}
	}
	slices.Sort(types)
	return slices.Compact(types)
}

// NewSpawnCall returns the call that starts a subagent of agentType with task.
func (s *Spawner) NewSpawnCall(main *request.Request, agentType, task string) sink.ToolCall {
	tool, exists := main.FindTool(s.toolNames...)
	if !exists { // the tool is deferred
		tool.Name = s.toolNames[0]
	}
	return sink.ToolCall{Namespace: tool.Namespace, Name: tool.Name, Arguments: s.newArguments(agentType, task)}
}

// NewWaitCalls returns the calls for the main agent's turn after the spawn calls. Most clients need none.
func (s *Spawner) NewWaitCalls(main *request.Request) []sink.ToolCall {
	if s.waitCall == nil {
		return nil
	}
	call := *s.waitCall
	tool, _ := main.FindTool(call.Name)
	call.Namespace = tool.Namespace
	return []sink.ToolCall{call}
}

func newAgentArguments(agentType, task string) arguments {
	return arguments{"description": taskDescription, "subagent_type": agentType, "prompt": task, "run_in_background": false}
}
