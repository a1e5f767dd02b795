package transcript

import (
	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/schema"
)

// AddThinkingBlock adds one block to thinking, which must have been initialized by schema.NewEmptyThinking.
func AddThinkingBlock(thinking *schema.Thinking, text source.Raw, signatureLength int64) {
	textLength := text.TextBytes()
	if signatureLength == 0 { // the exact length is stored only for unsigned blocks
		textLength = CountUTF16(text.Text())
	}
	thinking.AddBlock(textLength, signatureLength)
}
