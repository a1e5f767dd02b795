package shell

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// keptEdgeBytes is the length kept at each end of quoted text. It exceeds maxProgramBytes
// and every word of the vocabulary, so shortened text never becomes a known word.
const keptEdgeBytes = 32

// heredocPattern matches a here-document operator whose delimiter is a plain word, quoted or not.
var heredocPattern = regexp.MustCompile(`^<< ?('[A-Za-z_]\w*'|"[A-Za-z_]\w*"|[A-Za-z_]\w*)[ \n]`)

// shortener removes the text that cannot change an outline, which is most of the bytes of real commands:
// the bodies of here-documents and the middle of long quoted strings. It tracks quoting only, and
// leaves the remainder of the text to the parser at the first construct that has other quoting rules.
type shortener struct {
	text   string
	offset int // the next byte to scan
	output strings.Builder
	copied int // text[:copied] has been copied to output or removed
	// delimiter is that of the here-document whose body starts on the next line, with its quotes.
	delimiter string
	// isInSubstitution is true after "$( in a double-quoted string. The next closing parenthesis ends the scan.
	isInSubstitution bool
}

// shortenScript returns a script that has the same outline as text.
func shortenScript(text string) string {
	// The parser ignores NUL and some carriage returns, and rejects invalid UTF-8, even in removable text.
	if len(text) <= 2*keptEdgeBytes || strings.Contains(text, "\x00") || strings.Contains(text, "\r") || !utf8.ValidString(text) {
		return text
	}
	s := shortener{text: text}
	for s.offset < len(text) {
		if !s.scanToken() {
			break
		}
	}
	if s.copied == 0 {
		return text
	}
	s.output.WriteString(text[s.copied:])
	return s.output.String()
}

// scanToken advances over ordinary text and the next special byte or quoted string.
// Like the other scan methods, it reports whether the scan can continue.
func (s *shortener) scanToken() bool {
	ordinaryLength := strings.IndexAny(s.text[s.offset:], "'\"\\\n<$()[`#")
	if ordinaryLength < 0 {
		return false
	}
	s.offset += ordinaryLength
	rest := s.text[s.offset:]
	switch rest[0] {
	case '\'':
		length := strings.IndexByte(rest[1:], '\'')
		if length < 0 {
			return false
		}
		s.shortenQuotedText(s.offset+1, length)
		s.offset += length + 1
	case '"':
		return s.scanDoubleQuotes()
	case '\\':
		s.offset++
		if strings.HasPrefix(rest, "\\\n") && !strings.HasSuffix(s.text[:s.offset], " \\") {
			return false // a line continuation can join the halves of an operator
		}
	case '\n':
		if s.delimiter != "" {
			return s.scanHeredocBody()
		}
	case '<':
		if strings.HasPrefix(rest, "<<") {
			return s.scanHeredocOperator()
		}
	case '$':
		if len(rest) > 1 && strings.IndexByte(`'"{[`, rest[1]) >= 0 {
			return false
		}
	case '(':
		if s.delimiter != "" || strings.HasPrefix(rest, "((") || s.offset > 0 && strings.IndexByte("$ \n", s.text[s.offset-1]) < 0 {
			return false
		}
	case ')':
		if s.isInSubstitution || s.delimiter != "" {
			return false
		}
	case '[':
		if !strings.HasPrefix(rest, "[ ") || s.offset > 0 && s.text[s.offset-1] != ' ' {
			return false
		}
	case '`', '#':
		return false
	}
	s.offset++
	return true
}

func (s *shortener) scanDoubleQuotes() bool {
	for s.offset++; s.offset < len(s.text); {
		length := strings.IndexAny(s.text[s.offset:], "\"\\$`")
		if length < 0 {
			return false
		}
		if s.text[s.offset-1] != '$' { // otherwise the text can start with the name of a variable
			s.shortenQuotedText(s.offset, length)
		}
		s.offset += length
		switch rest := s.text[s.offset:]; {
		case rest[0] == '"':
			s.offset++
			return true
		case rest[0] == '\\':
			s.offset += 2
		case strings.HasPrefix(rest, "$("):
			s.offset++
			s.isInSubstitution = true
			return true
		case rest[0] == '`' || len(rest) > 1 && strings.IndexByte(`{[\$`, rest[1]) >= 0:
			return false
		default:
			s.offset++
		}
	}
	return false
}

func (s *shortener) scanHeredocOperator() bool {
	match := heredocPattern.FindStringSubmatch(s.text[s.offset:min(len(s.text), s.offset+keptEdgeBytes)])
	if match == nil || s.delimiter != "" || strings.Contains(s.text[:s.offset], "let") { // in a let clause, << is a shift
		return false
	}
	s.delimiter = match[1]
	s.offset += len(match[0]) - 1
	return true
}

// scanHeredocBody removes the lines between the newline at s.offset and the delimiter, or the end of a truncated script.
func (s *shortener) scanHeredocBody() bool {
	word := strings.Trim(s.delimiter, `'"`)
	rest := s.text[s.offset:]
	length := strings.Index(rest, "\n"+word+"\n")
	if length < 0 {
		length = strings.LastIndexByte(rest, '\n')
	}
	if word == s.delimiter && strings.ContainsAny(rest[:length], "$`\\") {
		return false // the body has expansions, which can be invalid
	}
	s.removeRange(s.offset, s.offset+length)
	s.offset, s.delimiter = s.offset+length+1, ""
	return strings.HasPrefix(s.text[s.offset:], word+"\n")
}

// shortenQuotedText removes the middle of the literal text at start. It keeps the
// first "=" and the first "://", which mark a word as an assignment and as a URL.
func (s *shortener) shortenQuotedText(start, length int) {
	if length <= 2*keptEdgeBytes {
		return
	}
	literal := s.text[start : start+length]
	headLength, tailStart := max(keptEdgeBytes, strings.Index(literal, "=")+1, strings.Index(literal, "://")+3), length-keptEdgeBytes
	for headLength < tailStart && !utf8.RuneStart(literal[headLength]) {
		headLength++
	}
	for headLength < tailStart && !utf8.RuneStart(literal[tailStart]) {
		tailStart--
	}
	if headLength < tailStart {
		s.removeRange(start+headLength, start+tailStart)
	}
}

func (s *shortener) removeRange(start, end int) {
	s.output.WriteString(s.text[s.copied:start])
	s.copied = end
}
