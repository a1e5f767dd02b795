package render

import (
	"strings"
	"unicode"
)

// Printable replaces control characters, line breaks and bidirectional controls, which a terminal would interpret.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n', r == '\r', r == '\t', r == '\u2028', r == '\u2029':
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return '\uFFFD'
		default:
			return r
		}
	}, text)
}

// escapable is every character that Escape may put a backslash before.
const escapable = "\\`*[]|<&_~#>"

// Escape returns text as inline Markdown. It escapes a character only where it would be markup,
// because the result is also read as plain text.
func Escape(text string) string {
	runes := []rune(Printable(text))
	var out strings.Builder
	for i, r := range runes {
		var isMarkup bool
		switch r {
		case '\\', '`', '*', '[', ']', '|':
			isMarkup = true
		case '<', '&':
			isMarkup = i+1 < len(runes) && !unicode.IsDigit(runes[i+1]) && !strings.ContainsRune(" $&", runes[i+1])
		case '_':
			isMarkup = i == 0 || i+1 == len(runes) || !isWordCharacter(runes[i-1]) || !isWordCharacter(runes[i+1])
		case '~': // only one that follows text can close a strikethrough
			isMarkup = i > 0 && runes[i-1] != ' '
		case '#', '>':
			isMarkup = i == 0
		}
		if isMarkup {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

func isWordCharacter(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' }
