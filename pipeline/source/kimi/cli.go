package kimi

import (
	"cmp"
	"errors"
	"math"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

type cliMessage struct {
	Type    string `json:"type"`
	Payload struct {
		Usage     cliUsage           `json:"token_usage"`
		MessageID string             `json:"message_id"`
		UserInput transcript.Content `json:"user_input"`

		ID       string `json:"id"`
		Function struct {
			Name      string `json:"name"`
			Arguments string `json:"arguments"` // JSON
		} `json:"function"`
		ToolCallID  string `json:"tool_call_id"`
		ReturnValue struct {
			IsError bool               `json:"is_error"`
			Output  transcript.Content `json:"output"`
		} `json:"return_value"`

		// A SubagentEvent wraps Event, which other types use for a string. Only
		// a subagent with an AgentID has a log of its own.
		Event            source.Raw `json:"event"`
		AgentID          string     `json:"agent_id"`
		AgentType        string     `json:"subagent_type"`
		ParentToolCallID string     `json:"parent_tool_call_id"`
		TaskToolCallID   string     `json:"task_tool_call_id"`
	} `json:"payload"`
}

// maxSubagentDepth limits the time per line, because each nesting level is decoded again.
const maxSubagentDepth = 8

var errNesting = errors.New("subagents are nested more than 8 deep")

// cliParser implements jsonl.Parser for a log of Kimi CLI.
type cliParser struct {
	Events eventTracker `json:",omitzero"`

	attribution schema.Attribution
}

func (p *cliParser) Parse(line *jsonl.Line, out *source.Sink) error {
	var r struct {
		Seconds source.Count `json:"timestamp"`
		Message cliMessage   `json:"message"`
	}
	err := source.Decode(line.Bytes, &r)
	attribution, m := p.attribution, &r.Message
	attribution.OccurredAt = schema.Time(math.Round(float64(min(max(r.Seconds, 0), 1e12)) * 1e6))
	agentLogID, isInOtherLog := attribution.AgentID, false
	for depth := 0; m.Type == "SubagentEvent" && !errors.Is(err, source.ErrMalformed); depth++ {
		if depth == maxSubagentDepth {
			return errNesting
		}
		wrapper := m.Payload
		attribution.Scope, attribution.AgentType = schema.ScopeSubagent, wrapper.AgentType
		attribution.AgentID = cmp.Or(wrapper.AgentID, wrapper.ParentToolCallID, wrapper.TaskToolCallID)
		agentLogID, isInOtherLog, m = wrapper.AgentID, wrapper.AgentID != "", &cliMessage{}
		err = source.Decode(wrapper.Event, m)
	}
	switch payload := &m.Payload; {
	case errors.Is(err, source.ErrMalformed):
	case m.Type == "StatusUpdate":
		// The two records of a subagent's call have different times, so the time is the last choice.
		usage(payload.Usage).addCall(cmp.Or(payload.MessageID, agentLogID, schema.FormatInt(int64(attribution.OccurredAt))), "", attribution, out)
	case isInOtherLog: // an event has no id in common with its other record
		return nil
	case m.Type == "TurnBegin", m.Type == "SteerInput":
		p.Events.addPrompt(payload.UserInput.JoinText(), false, attribution, line, out)
	case m.Type == "ToolCall":
		p.Events.addToolCall(payload.ID, payload.Function.Name, source.Raw(payload.Function.Arguments), attribution, out)
	case m.Type == "ToolResult":
		p.Events.addToolResult(payload.ToolCallID, payload.ReturnValue.Output, payload.ReturnValue.IsError, attribution, out)
	case m.Type == "CompactionEnd":
		addCompaction(attribution, out)
	case m.Type == "": // not a record, so a type mismatch is an error
	default:
		return nil // other messages reuse field names with other JSON types
	}
	return err
}
