package codex

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/tokenlake/tokenlake/schema"
)

var (
	toolCallPattern   = regexp.MustCompile(`^tools\.(\w+)\s*\(`)
	commandKeyPattern = regexp.MustCompile(`^\s*\{(?:[^{}]*?,)??\s*["']?(?:cmd|command)["']?\s*:\s*`)
)

// scanScript returns the tool invocations in the JavaScript of an exec call, in
// source order. The scan is lexical, so it returns the body of a loop once.
func scanScript(code string) []invocation {
	var invocations []invocation
	var lastPatchLiteral string // a script often assigns a patch to a variable before applying it
	for i := 0; i < len(code); {
		rest, tokenLength := code[i:], 1
		switch {
		case isQuote(rest[0]):
			if tokenLength = measureLiteral(rest); strings.Contains(rest[:tokenLength], patchMarker) {
				lastPatchLiteral = rest[:tokenLength]
			}
		case strings.HasPrefix(rest, "//"):
			tokenLength = measureComment(rest, "\n")
		case strings.HasPrefix(rest, "/*"):
			tokenLength = measureComment(rest, "*/")
		case strings.HasPrefix(rest, "tools.") && (i == 0 || !isMemberExpressionByte(code[i-1])):
			if match := toolCallPattern.FindStringSubmatch(rest); match != nil {
				tokenLength = len(match[0])
				invocations = append(invocations, parseScriptCall(match[1], rest[tokenLength:], lastPatchLiteral))
			}
		}
		i += tokenLength
	}
	return invocations
}

// parseScriptCall parses a call of tool. arguments is the code after its opening parenthesis.
func parseScriptCall(tool, arguments, lastPatchLiteral string) invocation {
	const maxKeyOffset = 1024
	call := invocation{tool: tool, class: toolClasses.Classify(tool)}
	switch call.class {
	case schema.ToolShell:
		if key := commandKeyPattern.FindString(arguments[:min(len(arguments), maxKeyOffset)]); key != "" {
			return newShellInvocation(tool, parseConstantString(arguments[len(key):]))
		}
	case schema.ToolEdit:
		if call.path = findPatchPath(parseConstantString(strings.TrimSpace(arguments))); call.path == "" && lastPatchLiteral != "" {
			call.path = findPatchPath(unquoteLiteral(lastPatchLiteral))
		}
	}
	return call
}

// parseConstantString returns the value of the string literal at the start of
// code, or "" if there is none or if it is concatenated or interpolated.
func parseConstantString(code string) string {
	if code == "" || !isQuote(code[0]) {
		return ""
	}
	length := measureLiteral(code)
	if strings.HasPrefix(strings.TrimSpace(code[length:]), "+") || code[0] == '`' && strings.Contains(code[:length], "${") {
		return ""
	}
	return unquoteLiteral(code[:length])
}

func isQuote(c byte) bool { return c == '"' || c == '\'' || c == '`' }

func isMemberExpressionByte(c byte) bool {
	return c == '_' || c == '.' || c == '$' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// measureLiteral returns the length of the string literal at the start of code. A quote in a
// regular expression is misread as a literal, which then ends at the end of the line.
func measureLiteral(code string) int {
	for i := 1; i < len(code); i++ {
		switch c := code[i]; {
		case c == '\\':
			i++
		case c == code[0], c == '\n' && code[0] != '`':
			return i + 1
		}
	}
	return len(code)
}

func measureComment(code, terminator string) int {
	_, rest, _ := strings.Cut(code[2:], terminator)
	return len(code) - len(rest)
}

func unquoteLiteral(literal string) string {
	rest := strings.TrimSuffix(literal[1:], literal[:1])
	var text strings.Builder
	text.Grow(len(rest))
	for {
		i := strings.IndexByte(rest, '\\')
		if i < 0 || i+1 == len(rest) {
			text.WriteString(rest)
			return text.String()
		}
		text.WriteString(rest[:i])
		if char, _, tail, err := strconv.UnquoteChar(rest[i:], 0); err == nil {
			text.WriteRune(char)
			rest = tail
		} else { // any other escaped character stands for itself
			text.WriteByte(rest[i+1])
			rest = rest[i+2:]
		}
	}
}
