package transcript

import (
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
)

// DecodeStringContent returns the message.content of line if it is a string. Claude Code
// and pi write an array of blocks on most lines, and a string on some prompts.
func DecodeStringContent(line []byte) (content source.Raw, ok bool) {
	var record struct {
		Message struct {
			Content source.Raw `json:"content"`
		} `json:"message"`
	}
	err := source.Decode(line, &record)
	return record.Message.Content, err == nil && record.Message.Content.IsString()
}

// JoinTextBlocks joins the text of the blocks whose type is "text" with newlines.
func JoinTextBlocks[Block any](blocks []Block, getFields func(*Block) (blockType string, text source.Raw)) string {
	var texts []string
	for i := range blocks {
		if blockType, text := getFields(&blocks[i]); blockType == "text" {
			texts = append(texts, text.Text())
		}
	}
	return strings.Join(texts, "\n")
}

// Content is a JSON string, or an array of blocks of which some have a text.
type Content struct{ source.Raw }

func (c Content) listTexts() (texts []source.Raw) {
	if !c.IsArray() {
		return []source.Raw{c.Raw}
	}
	var blocks []struct {
		Text source.Raw `json:"text"`
	}
	_ = source.Decode(c.Raw, &blocks) // an element of another type has no text
	for _, block := range blocks {
		if block.Text.IsString() {
			texts = append(texts, block.Text)
		}
	}
	return texts
}

// JoinText returns the string, or the texts of the blocks joined with newlines.
func (c Content) JoinText() string {
	var texts []string
	for _, text := range c.listTexts() {
		texts = append(texts, text.Text())
	}
	return strings.Join(texts, "\n")
}

// CountTextBytes returns the size of the string, or the summed size of the blocks' texts.
func (c Content) CountTextBytes() (byteCount int64) {
	for _, text := range c.listTexts() {
		byteCount += text.TextBytes()
	}
	return byteCount
}
