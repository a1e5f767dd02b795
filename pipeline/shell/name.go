package shell

import (
	"slices"
	"strings"
)

// ParseUnquoted returns the program and known subcommand of a command line
// whose quoting is lost, as when a program logs its arguments joined by spaces.
func ParseUnquoted(line string) (program, subcommand string) {
	words := make([]string, 0, maxWords)
	for word := range strings.FieldsSeq(line) {
		if words = append(words, word); len(words) == maxWords {
			break
		}
	}
	var c call
	if c.parseWords(words); c.hasAssignment {
		return "", "" // without quotes, the end of the value is unknown
	}
	index := slices.IndexFunc(words, func(word string) bool { return trimDirectory(word) == c.program })
	if index >= 0 && !isKnownProgram(c.program) && isPossiblePathPrefix(words[index:]) {
		return "", ""
	}
	return c.program, c.subcommand
}

// isPossiblePathPrefix reports whether words[0] can be the start of a path that contains a space.
// Its base name is then part of a directory name, which must not be stored.
func isPossiblePathPrefix(words []string) bool {
	directory := strings.TrimSuffix(words[0], trimDirectory(words[0]))
	if directory == "" || slices.Contains([]string{"bin", "sbin", ".bin"}, trimDirectory(directory[:len(directory)-1])) {
		return false
	}
	for _, word := range words[1:] {
		if strings.IndexAny(word, `-./\~`) == 0 { // an option or a new path
			return false
		} else if trimDirectory(word) != word {
			return true
		}
	}
	return false
}
