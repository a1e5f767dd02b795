package opencode

import (
	"cmp"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/schema"
)

// v1Message is a message of version 1, in a JSON file or in the table message.
type v1Message struct {
	ID         string     `json:"id"` // absent in the table message, where it is a column
	Role       string     `json:"role"`
	Time       timestamps `json:"time"`
	ProviderID string     `json:"providerID"`
	ModelID    string     `json:"modelID"`
	Agent      string     `json:"agent"`
	Mode       string     `json:"mode"` // the agent, in older releases
	Path       struct {
		Cwd string `json:"cwd"`
	} `json:"path"`
	Summary source.Raw `json:"summary"` // true on a compaction's response; an object on a prompt
	Error   struct {
		Name string `json:"name"`
	} `json:"error"`
	usage
}

func (s *session) addV1Message(id string, record *v1Message) *message {
	m := &message{
		id: id, time: record.Time, provider: record.ProviderID, model: record.ModelID, agent: cmp.Or(record.Agent, record.Mode),
		workingDirectory: record.Path.Cwd, isUser: record.Role == "user",
	}
	if record.Role == "assistant" {
		if string(record.Summary) == "true" {
			m.agent = compactionAgent
		}
		m.usage, m.isInterrupted = record.usage, record.Error.Name == "MessageAbortedError"
		m.endsCompaction = m.agent == compactionAgent && record.Tokens.Output > 0
	}
	return s.addMessage(m)
}

// v1Part has the fields of every type of part, so that a part is decoded once.
type v1Part struct {
	Type      string     `json:"type"`
	Text      source.Raw `json:"text"`
	Synthetic bool       `json:"synthetic"` // added by the client
	Ignored   bool       `json:"ignored"`   // not sent to the model
	Metadata  source.Raw `json:"metadata"`

	Tool   string `json:"tool"`
	CallID string `json:"callID"`
	State  struct {
		toolState
		Output source.Raw `json:"output"`
		Error  source.Raw `json:"error"`
		Time   timestamps `json:"time"`
	} `json:"state"`

	stepUsage
}

func (m *message) addV1Part(data []byte) {
	var part v1Part
	if !decodeRecord("part", data, &part, m.session.out) {
		return
	}
	if !m.thinking.ThinkingBlocks.Valid { // the block count is unknown for a message without parts
		m.thinking = schema.NewEmptyThinking()
	}
	switch part.Type {
	case "text":
		switch {
		case !m.isUser:
			m.outputSizes.AddBlock(part.Text.TextBytes(), 0)
		case part.Ignored:
		case part.Synthetic:
			m.injectedTexts = append(m.injectedTexts, strings.Clone(part.Text.Text()))
		default:
			m.typedTexts = append(m.typedTexts, strings.Clone(part.Text.Text()))
		}
	case "reasoning":
		m.addReasoning(part.Text, part.Metadata)
	case "step-finish":
		m.steps = append(m.steps, part.stepUsage)
	case "tool":
		state := &part.State
		m.emitToolCall(toolCall{
			id: part.CallID, name: part.Tool, state: state.toolState, start: state.Time.Start, end: state.Time.End,
			resultBytes: state.Output.TextBytes() + state.Error.TextBytes(),
		})
	}
}
