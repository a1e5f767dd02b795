package render

import (
	"io"
	"strings"
)

// Terminal describes the terminal for which a document is laid out.
type Terminal struct {
	Width  int
	Styled bool
}

// maxProseWidth limits the line length of paragraphs on wide terminals, for readability.
const maxProseWidth = 100

// The styles, as parameters of the escape sequence SGR.
const (
	bold           = "1"
	faint          = "2"
	boldUnderlined = "1;4"
	cyan           = "36"
)

func (t Terminal) applyStyle(style, text string) string {
	if !t.Styled || style == "" || text == "" {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

// WriteTerminal writes the document, laid out for the terminal t.
func (d *Document) WriteTerminal(w io.Writer, t Terminal) error {
	return d.write(w, func(b block) string { return strings.Join(b.renderTerminal(t), "\n") })
}

func (h heading) renderTerminal(t Terminal) []string {
	if !t.Styled {
		return wrapWords(splitWords(h.text), t.Width, h.prefix+" ", strings.Repeat(" ", len(h.prefix)+1))
	}
	style := bold
	if h.prefix == "#" {
		style = boldUnderlined
	}
	lines := wrapWords(splitWords(h.text), t.Width, "", "")
	for i, line := range lines {
		lines[i] = t.applyStyle(style, line)
	}
	return lines
}

func (p paragraph) renderTerminal(t Terminal) []string {
	lines := wrapWords(t.parseInline(p.text), min(t.Width, maxProseWidth), "", "")
	if p.lead != "" {
		return append([]string{p.lead}, lines...)
	}
	return lines
}

func (b bullets) renderTerminal(t Terminal) []string {
	var lines []string
	for _, item := range b {
		lines = append(lines, wrapWords(t.parseInline(item), min(t.Width, maxProseWidth), "- ", "  ")...)
	}
	return lines
}

func (c code) renderTerminal(Terminal) []string { return []string{c.renderMarkdown()} }

// parseInline reads the markup that reports write: escapes, **bold** and `code`.
// A code span that fits on a line is one word, so that wrapping does not split a command.
func (t Terminal) parseInline(text string) []word {
	var (
		words          []word
		current        word
		run            strings.Builder
		isBold, isCode bool
	)
	endRun := func() {
		style := ""
		if isCode {
			style = cyan
		} else if isBold {
			style = bold
		}
		current = word{current.text + t.applyStyle(style, run.String()), current.width + widths.StringWidth(run.String())}
		run.Reset()
	}
	endWord := func() {
		if endRun(); current.text != "" {
			words, current = append(words, current), word{}
		}
	}
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text) && strings.IndexByte(escapable, text[i+1]) >= 0:
			i++
			run.WriteByte(text[i])
		case c == '`':
			if endRun(); !t.Styled {
				run.WriteByte(c)
			}
			isCode = !isCode
		case !isCode && strings.HasPrefix(text[i:], "**"):
			endRun()
			isBold, i = !isBold, i+1
		case c == ' ' && (!isCode || run.Len()+strings.IndexByte(text[i:], '`') > t.Width-len("- `.")):
			endWord()
		default:
			run.WriteByte(c)
		}
	}
	endWord()
	return words
}
