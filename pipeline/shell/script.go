package shell

import (
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// maxScriptBytes bounds the parser's stack, because the parser recurses once per level of nesting.
// Nearly all longer scripts end in a here-document, so their start determines the outline.
const maxScriptBytes = 8 << 10

var parserPool = sync.Pool{New: func() any { return syntax.NewParser(syntax.RecoverErrors(4)) }}

// script holds the simple commands of a text, and the operators at which rtk splits it.
type script struct {
	text       string
	file       *syntax.File // nil if only a prefix of the text could be parsed
	calls      []call       // sorted by offset
	separators []separator
	// isUnsplit is true if the text has a here-document or arithmetic. rtk neither splits nor rewrites such a script.
	isUnsplit       bool
	hasFileRedirect bool
}

// separator is an operator that ends a segment.
type separator struct {
	start, end int
	isPipe     bool
}

// parseScript parses text after passing it through shorten, which must not change its outline.
func parseScript(text string, shorten func(string) string) *script {
	s := &script{isUnsplit: strings.Contains(text, "$((")}
	text = text[:min(len(text), maxScriptBytes)]
	if s.file = s.parseText(shorten(text)); s.file != nil {
		return s
	}
	// In an invalid or truncated script, the words before the first quote, expansion or here-document still name the program.
	if end := strings.IndexAny(text, "\"'`$\\(){}<"); end >= 0 {
		s.isUnsplit = s.isUnsplit || strings.HasPrefix(text[end:], "<<")
		s.parseText(text[:strings.LastIndexAny(text[:end], " \t\n")+1] + omissionMark)
	}
	return s
}

// parseText collects the calls and separators of text. It returns nil after a syntax error.
func (s *script) parseText(text string) *syntax.File {
	s.text = text
	file := parseSyntax(text)
	if file != nil {
		syntax.Walk(file, s.visitNode)
	}
	return file
}

// parseSyntax returns nil if text is invalid. The parser panics on a few invalid scripts, and is then not reused.
func parseSyntax(text string) *syntax.File {
	defer func() { _ = recover() }()
	parser := parserPool.Get().(*syntax.Parser)
	file, err := parser.Parse(strings.NewReader(text), "")
	parserPool.Put(parser)
	if err != nil {
		return nil
	}
	return file
}

func (s *script) visitNode(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Stmt:
		s.addSemicolon(int(node.Semicolon.Offset()))
		if expression, ok := node.Cmd.(*syntax.CallExpr); ok {
			s.calls = append(s.calls, newCall(expression, node.Redirs))
		}
	case *syntax.BinaryCmd:
		start := int(node.OpPos.Offset())
		s.separators = append(s.separators, separator{start, start + len(node.Op.String()), isPipe(node)})
	case *syntax.ForClause: // the tree omits the semicolon before "do"
		header := s.text[:min(int(node.DoPos.Offset()), len(s.text))]
		s.addSemicolon(len(strings.TrimRight(header, " \t\n")) - 1)
	case *syntax.Redirect:
		s.isUnsplit = s.isUnsplit || strings.HasPrefix(node.Op.String(), "<<")
		s.hasFileRedirect = s.hasFileRedirect || isFileRedirect(node)
		return false
	case *syntax.CallExpr, *syntax.Word:
		return false // a command substitution is part of an argument
	}
	return true
}

func isPipe(command *syntax.BinaryCmd) bool {
	return command.Op == syntax.Pipe || command.Op == syntax.PipeAll
}

func (s *script) addSemicolon(offset int) {
	if 0 < offset && offset < len(s.text) && s.text[offset] == ';' {
		s.separators = append(s.separators, separator{start: offset, end: offset + 1})
	}
}

// listSegments returns the first call of each segment that rtk's session command counts.
// rtk splits at &&, || and ; but not at newlines, and stops at the first pipe.
func (s *script) listSegments() []call {
	var separators []separator
	if !s.isUnsplit {
		separators = s.separators
		slices.SortFunc(separators, func(a, b separator) int { return a.start - b.start })
	}
	segments := make([]call, 0, len(separators)+1)
	start := 0
	for _, next := range append(separators, separator{start: len(s.text), isPipe: true}) {
		if text := strings.TrimLeft(s.text[min(start, next.start):next.start], " \t\r\n\\"); text != "" {
			segments = append(segments, s.findCall(next.start-len(text)))
		}
		if start = next.end; next.isPipe {
			break
		}
	}
	return segments
}

// findCall returns the call that starts at offset, or the zero call.
func (s *script) findCall(offset int) call {
	if i, ok := slices.BinarySearchFunc(s.calls, offset, func(c call, offset int) int { return c.offset - offset }); ok {
		return s.calls[i]
	}
	return call{}
}

func newCall(expression *syntax.CallExpr, redirects []*syntax.Redirect) call {
	c := call{offset: int(expression.Pos().Offset())}
	for _, assignment := range expression.Assigns {
		if assignment.Name != nil {
			c.addAssignment(assignment.Name.Value)
		}
	}
	words := make([]string, 0, maxWords)
	for _, word := range expression.Args[:min(len(expression.Args), maxWords)] {
		words = append(words, joinWordParts(word.Parts))
	}
	c.parseWords(words)
	for _, redirect := range redirects {
		c.hasArguments = true
		c.hasRedirect = c.hasRedirect || redirect.N == nil && (redirect.Op == syntax.RdrIn || redirect.Op.String()[0] == '>')
	}
	return c
}

// joinWordParts returns the text of a word, with $ for each expansion.
func joinWordParts(parts []syntax.WordPart) string {
	text := ""
	for _, part := range parts[:min(len(parts), maxWords)] {
		switch part := part.(type) {
		case *syntax.Lit:
			text += part.Value
		case *syntax.SglQuoted:
			text += part.Value
		case *syntax.DblQuoted:
			text += joinWordParts(part.Parts)
		default:
			text += "$"
		}
	}
	if len(parts) > maxWords {
		text += "$"
	}
	return text
}
