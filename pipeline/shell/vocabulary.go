package shell

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
)

func newWordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

var (
	// setupPrograms usually precede the main command of a script, and print little.
	setupPrograms = newWordSet("cd pushd popd source set unset echo printf sleep true test mkdir")
	// prefixPrograms run their arguments as a command.
	prefixPrograms = newWordSet("env sudo nohup nice command exec")
	// truncatingPrograms copy all or part of their input.
	truncatingPrograms = newWordSet("cat head tail")
	rtkFlags           = newWordSet("-v -vv -vvv --verbose -u --ultra-compact --skip-env")

	nodeTools   = newWordSet("tsc biome eslint lint prettier next jest vitest playwright prisma")
	pythonTools = newWordSet("mypy pytest pip ruff")
	// toolsByLauncher has the programs that each launcher is known to start. Any other word after a launcher is an argument.
	toolsByLauncher = map[string]map[string]bool{
		"npm": nodeTools, "npx": nodeTools, "pnpm": nodeTools, "pnpx": nodeTools,
		"python": pythonTools, "bundle": newWordSet("rake rails rspec rubocop"), "php": newWordSet("phpunit phpstan"),
	}
	launcherVerbs = newWordSet("exec run run-script rum urn x dlx -m")

	// globalOptions has the options that can precede a program's subcommand. An option maps to true if it takes a value.
	globalOptions = map[string]map[string]bool{
		"git": {
			"-C": true, "-c": true, "--git-dir": true, "--work-tree": true,
			"--no-pager": false, "--no-optional-locks": false, "--bare": false, "--literal-pathspecs": false,
		},
		"pnpm": {"--filter": true, "-F": true, "-r": false, "--recursive": false, "-w": false},
	}
	// freeOrderPrograms accept their subcommand after any other words.
	freeOrderPrograms = newWordSet("mvn mvnw mvnw.cmd mvnd mvnd.cmd golangci-lint golangci")
)

//go:embed subcommands.txt
var subcommandsText string

// subcommandsByProgram holds each program's known subcommands, of one word or two.
var subcommandsByProgram = func() map[string]map[string]bool {
	known := map[string]map[string]bool{}
	for line := range strings.Lines(subcommandsText) {
		programs, list, _ := strings.Cut(strings.TrimSpace(line), ": ")
		set := map[string]bool{}
		for subcommand := range strings.SplitSeq(list, ", ") {
			set[subcommand] = true
		}
		for program := range strings.FieldsSeq(programs) {
			known[program] = set
		}
	}
	return known
}()

// ListKnownWords returns the words of an outline that come from this package's
// vocabulary. Any other word of an outline is a program name copied from the script.
func ListKnownWords() []string {
	phrases := []string{omissionMark, redirectMark, pipeMark, disableVariable, rtkProgram, "proxy bypass"}
	for _, set := range []map[string]bool{setupPrograms, prefixPrograms, launcherVerbs} {
		phrases = slices.AppendSeq(phrases, maps.Keys(set))
	}
	for _, setsByProgram := range []map[string]map[string]bool{toolsByLauncher, subcommandsByProgram} {
		for program, set := range setsByProgram {
			phrases = slices.AppendSeq(append(phrases, program), maps.Keys(set))
		}
	}
	return strings.Fields(strings.Join(phrases, " "))
}

func isKnownProgram(program string) bool {
	return subcommandsByProgram[program] != nil || nodeTools[program] || pythonTools[program]
}

// cutLauncher splits "npm exec tsc -b" into the launcher and the tool's own words.
func cutLauncher(program string, words []string) (launcher string, rest []string, ok bool) {
	tools := toolsByLauncher[strings.TrimRight(program, "0123456789.")]
	if tools == nil {
		return "", nil, false
	}
	launcher, rest = program, skipGlobalOptions(program, words)
	if len(rest) > 0 && launcherVerbs[rest[0]] {
		launcher, rest = program+" "+rest[0], rest[1:]
	}
	return launcher, rest, len(rest) > 0 && tools[parseProgramName(rest[0])]
}

func cutSubcommand(program string, words []string) (subcommand string, rest []string) {
	known := subcommandsByProgram[program]
	if known == nil {
		return "", words
	}
	rest = skipGlobalOptions(program, words)
	if freeOrderPrograms[program] {
		rest = rest[max(0, slices.IndexFunc(rest, func(word string) bool { return known[word] })):]
	}
	switch {
	case len(rest) > 1 && known[rest[0]+" "+rest[1]]:
		return rest[0] + " " + rest[1], rest[2:]
	case len(rest) > 0 && known[rest[0]]:
		return rest[0], rest[1:]
	}
	return "", words
}

func skipGlobalOptions(program string, words []string) []string {
	for len(words) > 0 {
		option, _, hasInlineValue := strings.Cut(words[0], "=")
		hasValue, ok := globalOptions[program][option]
		if !ok {
			break
		}
		if words = words[1:]; hasValue && !hasInlineValue && len(words) > 0 {
			words = words[1:]
		}
	}
	return words
}
