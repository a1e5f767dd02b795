package gemini

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
)

// record is a line of any type, or an entire .json file of an older client.
type record struct {
	SessionID string    `json:"sessionId"`
	StartTime string    `json:"startTime"`
	Kind      string    `json:"kind"`
	Messages  []message `json:"messages"`

	message
	Set struct {
		Messages []message `json:"messages"` // a snapshot of the history
	} `json:"$set"`
}

type message struct {
	ID        string     `json:"id"`
	Timestamp string     `json:"timestamp"`
	Type      string     `json:"type"`
	Content   source.Raw `json:"content"` // a string or an array of parts
	Model     string     `json:"model"`
	Tokens    tokens     `json:"tokens"`
	Thoughts  []struct {
		Subject     source.Raw `json:"subject"`
		Description source.Raw `json:"description"`
	} `json:"thoughts"`
	ToolCalls []toolCall `json:"toolCalls"`
}

type tokens struct {
	Input    source.Count `json:"input"`
	Output   source.Count `json:"output"`
	Cached   source.Count `json:"cached"`
	Thoughts source.Count `json:"thoughts"`
	Tool     source.Count `json:"tool"`
	Total    source.Count `json:"total"`
}

type toolCall struct {
	ID        string     `json:"id"`
	Name      string     `json:"name"`
	Args      source.Raw `json:"args"`
	Result    []part     `json:"result"`
	Status    string     `json:"status"`
	Timestamp string     `json:"timestamp"` // of the result
	AgentID   string     `json:"agentId"`
}

type part struct {
	Text             source.Raw `json:"text"`
	FunctionResponse struct {
		Response struct {
			Output source.Raw `json:"output"`
			Error  source.Raw `json:"error"`
		} `json:"response"`
	} `json:"functionResponse"`
}

// getKey returns the key component that identifies the message.
func (m *message) getKey() string { return cmp.Or(m.ID, m.Timestamp) }

// getText returns the text of the message, or "" if it contains tool results.
func (m *message) getText() string {
	if !m.Content.IsArray() {
		return m.Content.Text()
	}
	if bytes.HasPrefix(m.Content, []byte(`[{"functionResponse"`)) { // avoids decoding a third of the log twice
		return ""
	}
	var parts []part
	_ = source.Decode(m.Content, &parts) // images and unknown parts have no text
	var texts []string
	for _, p := range parts {
		if text := p.Text.Text(); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}
