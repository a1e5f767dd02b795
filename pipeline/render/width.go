package render

import (
	"strings"

	"github.com/mattn/go-runewidth"
)

// widths ignores the locale, because bar characters have ambiguous width and the layout must not vary.
var widths = &runewidth.Condition{}

// word is text that is never wrapped, with its display width in columns.
type word struct {
	text  string
	width int
}

func splitWords(text string) []word {
	var words []word
	for field := range strings.FieldsSeq(text) {
		words = append(words, word{field, widths.StringWidth(field)})
	}
	return words
}

// wrapWords wraps words to width. The first line is prefixed with first, and the others with indent.
// A word too long for a line is not split, since it may be a path or a number.
func wrapWords(words []word, width int, first, indent string) []string {
	var lines []string
	used := 0
	for i, w := range words {
		switch {
		case i == 0:
			lines, used = append(lines, first+w.text), len(first)+w.width
		case used+1+w.width > width:
			lines, used = append(lines, indent+w.text), len(indent)+w.width
		default:
			lines[len(lines)-1] += " " + w.text
			used += 1 + w.width
		}
	}
	return lines
}

// truncateMiddle replaces the middle of text with an ellipsis, because names of models and branches differ at either end.
func truncateMiddle(text string, width int) string {
	totalWidth := widths.StringWidth(text)
	if totalWidth <= width {
		return text
	}
	head := widths.Truncate(text, width/2, "")
	tail := widths.TruncateLeft(text, totalWidth-(width-1-widths.StringWidth(head)), "")
	return head + "…" + strings.TrimLeft(tail, " ")
}
