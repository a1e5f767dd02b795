package shell

import "strings"

const (
	maxWords        = 24 // the number of words searched for a program and its subcommand
	maxProgramBytes = 24

	omissionMark    = "_"
	redirectMark    = ">"
	pipeMark        = "|"
	rtkProgram      = "rtk"
	disableVariable = "RTK_DISABLED"
)

// call is one simple command, without its arguments. The zero value is a command whose program is unknown.
type call struct {
	offset int // in script.text

	hasPrefix       bool   // a word precedes the program
	hasOpaquePrefix bool   // rtk's session command does not skip that word
	hasAssignment   bool   // a variable is set for the program
	isDisabled      bool   // that variable is RTK_DISABLED
	wrapper         string // rtk, rtk proxy or rtk bypass
	launcher        string
	program         string
	subcommand      string
	hasArguments    bool
	hasRedirect     bool

	blocksRewrite         bool // rtk's hook skips the command because of sudo or an option
	readsPipe, writesPipe bool // set in hook segments only
}

func (c *call) addAssignment(name string) {
	c.hasPrefix, c.hasAssignment = true, true
	c.isDisabled = c.isDisabled || name == disableVariable
	c.hasOpaquePrefix = c.hasOpaquePrefix || name != strings.ToUpper(name)
}

func (c *call) parseWords(words []string) {
	words = c.parsePrefixes(words)
	if len(words) == 0 {
		return
	}
	c.program, words = parseProgramName(words[0]), words[1:]
	if launcher, rest, ok := cutLauncher(c.program, words); ok {
		c.launcher, c.program, words = launcher, parseProgramName(rest[0]), rest[1:]
	}
	c.subcommand, words = cutSubcommand(c.program, words)
	c.hasArguments = len(words) > 0
	c.blocksRewrite = c.blocksRewrite || hasUnsupportedOption(c.program, words)
}

// parsePrefixes consumes the assignments and the programs that only run another program, and returns the
// remaining words. It stops at any option, because the option's value could be mistaken for the program.
func (c *call) parsePrefixes(words []string) []string {
	for len(words) > 1 {
		word := words[0]
		if name, _, ok := strings.Cut(word, "="); ok {
			c.addAssignment(name)
			words = words[1:]
			continue
		}
		name, rest := trimDirectory(word), words[1:]
		switch {
		case name == rtkProgram:
			c.hasPrefix = c.hasPrefix || word != name
			c.wrapper, rest = cutRTKOptions(rest)
		case name == "timeout" && !isOption(rest[0]):
			rest = rest[1:]
		case !prefixPrograms[name]:
			return words
		}
		if len(rest) == 0 || isOption(rest[0]) {
			c.wrapper = "" // the prefix itself is the program
			return words
		}
		if name != rtkProgram && c.wrapper == "" {
			c.hasPrefix = true
			c.hasOpaquePrefix = c.hasOpaquePrefix || name != "env" && name != "sudo"
			c.blocksRewrite = c.blocksRewrite || name == "sudo"
		}
		words = rest
	}
	return words
}

func cutRTKOptions(words []string) (wrapper string, rest []string) {
	for len(words) > 0 && rtkFlags[words[0]] {
		words = words[1:]
	}
	if len(words) > 0 && (words[0] == "proxy" || words[0] == "bypass") {
		return rtkProgram + " " + words[0], words[1:]
	}
	return rtkProgram, words
}

func (c *call) appendOutline(outline []byte) []byte {
	start := len(outline)
	appendWord := func(word string, isPresent bool) {
		if isPresent && word != "" {
			if len(outline) > start {
				outline = append(outline, ' ')
			}
			outline = append(outline, word...)
		}
	}
	isNamed := c.program != "" && (!c.hasOpaquePrefix || c.wrapper != "")
	appendWord(pipeMark, c.readsPipe)
	appendWord(disableVariable, c.isDisabled)
	appendWord("env", c.hasPrefix && !c.isDisabled)
	appendWord(c.wrapper, true)
	appendWord(c.launcher, isNamed)
	appendWord(c.program, isNamed)
	appendWord(c.subcommand, isNamed)
	appendWord(omissionMark, c.hasArguments || !isNamed)
	appendWord(redirectMark, c.hasRedirect)
	appendWord(pipeMark, c.writesPipe)
	return outline
}

func isOption(word string) bool { return strings.HasPrefix(word, "-") }

func trimDirectory(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }

// parseProgramName returns the base name of word, or "" if it could be a key or a password
// that was pasted as a command: those are long, or have many digits or uppercase letters.
func parseProgramName(word string) string {
	name := trimDirectory(word)
	if name == "" || len(name) > maxProgramBytes || strings.Contains(word, "://") {
		return ""
	}
	digitCount, uppercaseCount := 0, 0
	for i, b := range []byte(name) {
		switch {
		case 'a' <= b && b <= 'z':
		case 'A' <= b && b <= 'Z':
			uppercaseCount++
		case '0' <= b && b <= '9':
			digitCount++
		case i == 0 || strings.IndexByte("._+-", b) < 0:
			return ""
		}
	}
	if digitCount > 3 || digitCount == len(name) || uppercaseCount > 2 {
		return ""
	}
	return name
}
