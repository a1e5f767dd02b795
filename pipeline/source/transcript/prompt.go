// Package transcript reduces prompts, thinking blocks and tool calls to the
// lengths, classes and flags that the lake stores instead of their text.
package transcript

import (
	"encoding/binary"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/schema"
)

// Prompt is a user-side text in a log.
type Prompt struct {
	ID          schema.ID
	Attribution schema.Attribution
	Text        string
	// IsFramework is true if the log marks the text as written by the client.
	IsFramework bool

	// Line is the line that contains the text, and ExtractText returns the text
	// of such a line. Both are nil if the parser never resumes from a checkpoint.
	Line        *jsonl.Line
	ExtractText func(line []byte) string
}

// PromptTracker adds the prompts of one log and detects consecutive duplicates.
// It is part of a parser's state, and persists only the last prompt's location.
type PromptTracker struct {
	Offset int64 `json:",omitempty"`
	Size   int   `json:",omitempty"`

	lastText string
}

// AddPrompt adds the messages row of prompt, unless its text is empty.
func (t *PromptTracker) AddPrompt(prompt Prompt, out *source.Sink) {
	if prompt.Text == "" {
		return
	}
	message := DescribeText(prompt.Text)
	if prompt.IsFramework {
		markAsFramework(message)
	}
	message.ID, message.Attribution = prompt.ID, prompt.Attribution
	if message.Kind == schema.KindPrompt && message.Scope == schema.ScopeMain {
		if t.lastText == "" && t.Size > 0 && prompt.Line != nil {
			t.lastText = prompt.ExtractText(prompt.Line.ReadEarlierLine(t.Offset, t.Size))
		}
		message.RepeatsPrevious = schema.Some(prompt.Text == t.lastText)
		source.CopyIfChanged(&t.lastText, prompt.Text)
		if prompt.Line != nil {
			t.Offset, t.Size = prompt.Line.Offset, len(prompt.Line.Bytes)
		}
	}
	out.Add(message)
}

// DescribeText returns the kind, lengths and keyword class of a user-side text.
func DescribeText(text string) *schema.Message {
	length := CountUTF16(text)
	markerLength := min(length, measureMarkers(text))
	message := &schema.Message{TextLength: schema.Some(length), MarkerLength: schema.Some(markerLength)}
	switch {
	case markerLength > 0:
		message.Kind = schema.KindFramework
	case strings.Contains(text, "[Request interrupted"):
		message.Kind = schema.KindInterruption
	default:
		message.Kind = schema.KindPrompt
		message.KeywordClass = classifyKeywords(text, length)
	}
	return message
}

// DescribeFrameworkText is DescribeText for a text that the log marks as written by the client.
func DescribeFrameworkText(text string) *schema.Message {
	message := DescribeText(text)
	markAsFramework(message)
	return message
}

func markAsFramework(message *schema.Message) {
	message.Kind, message.KeywordClass = schema.KindFramework, ""
}

// CountUTF16 returns the length of text in UTF-16 code units, as JavaScript clients measure it.
func CountUTF16(text string) (unitCount int64) {
	const nonASCIIBits = 0x8080808080808080
	for len(text) > 0 {
		if len(text) >= 8 && binary.LittleEndian.Uint64([]byte(text[:8]))&nonASCIIBits == 0 {
			unitCount, text = unitCount+8, text[8:]
			continue
		}
		r, size := utf8.DecodeRuneInString(text)
		unitCount, text = unitCount+int64(utf16.RuneLen(r)), text[size:]
	}
	return unitCount
}
