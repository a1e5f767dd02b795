package pi

import (
	"errors"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

// record is a line of any type.
type record struct {
	Type      string  `json:"type"`
	ID        string  `json:"id"`
	Timestamp string  `json:"timestamp"`
	Message   message `json:"message"`

	Cwd           string `json:"cwd"`
	ParentSession string `json:"parentSession"` // the path of the forked file

	Provider string     `json:"provider"`
	ModelID  string     `json:"modelId"` // of a model_change entry
	Model    source.Raw `json:"model"`   // of a usage entry
	Kind     source.Raw `json:"kind"`
	Usage    usage      `json:"usage"`

	IsFromExtension bool         `json:"fromHook"`
	TokensBefore    source.Count `json:"tokensBefore"`
	Summary         source.Raw   `json:"summary"`

	strict *record // the same line as source.DecodeStrict decodes it, if that reports a mismatch
}

type message struct {
	Role        string       `json:"role"`
	TimestampMs source.Count `json:"timestamp"` // for a response, the start of its request
	Content     []block      `json:"content"`

	API           string `json:"api"`
	Provider      string `json:"provider"`
	Model         string `json:"model"`
	ThinkingLevel string `json:"thinkingLevel"`
	ResponseModel string `json:"responseModel"` // the model that a router or fallback selected
	ResponseID    string `json:"responseId"`
	StopReason    string `json:"stopReason"`
	Usage         usage  `json:"usage"`

	ToolCallID string     `json:"toolCallId"`
	IsError    bool       `json:"isError"`
	Details    source.Raw `json:"details"`

	systemMessage
	entryID string // of the line that contains the message
}

type block struct {
	Type       string     `json:"type"`
	Text       source.Raw `json:"text"`
	Thinking   source.Raw `json:"thinking"`
	Signature  source.Raw `json:"thinkingSignature"`
	IsRedacted bool       `json:"redacted"`

	ID        string     `json:"id"`
	Name      string     `json:"name"`
	Arguments source.Raw `json:"arguments"`
}

// decodeLine replaces r with the contents of line. After source.ErrMismatch, the other fields are set.
func (r *record) decodeLine(line []byte) error {
	*r = record{}
	err := source.DecodeStrict(line, r)
	if errors.Is(err, source.ErrMismatch) {
		strict := *r
		*r = record{strict: &strict}
		err = source.Decode(line, r)
	}
	if !errors.Is(err, source.ErrMismatch) {
		return err
	}
	switch r.Message.Role {
	case "assistant", "toolResult":
		return err
	case "user", "system":
		text, ok := transcript.DecodeStringContent(line)
		if !ok {
			return err
		}
		r.Message.Content = []block{{Type: "text", Text: text}}
	case "":
		if r.Type == "" || r.Type == "message" || r.Type == "usage" {
			return err
		}
	}
	return nil // extensions reuse field names with other JSON types
}

// toCall returns the message of r, or for a summary a message that has only its usage.
func (r *record) toCall() *message {
	if r.Type == "message" {
		return &r.Message
	}
	return &message{Usage: r.Usage}
}

func (m *message) getTime() schema.Time { return schema.UnixMilli(m.TimestampMs.Int()) }

func (m *message) getText() string {
	return transcript.JoinTextBlocks(m.Content, func(b *block) (string, source.Raw) { return b.Type, b.Text })
}

func extractPromptText(line []byte) string {
	var r record
	_ = r.decodeLine(line) // an invalid line has no text
	return r.Message.getText()
}
