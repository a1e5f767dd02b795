package schedule

import (
	"encoding/xml"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"mvdan.cc/sh/v3/shell"
	"pgregory.net/rapid"
)

var argsGenerator = rapid.SliceOfN(rapid.StringMatching(`/[a %'"\\$#;&<*~=é]{0,8}`), 1, 4)

// unescapeCronCommand imitates a cron daemon that removes the backslash before each character in escapable.
func unescapeCronCommand(command, escapable string) string {
	var result strings.Builder
	for i := 0; i < len(command); i++ {
		switch {
		case command[i] == '\\' && i+1 < len(command):
			if i++; !strings.Contains(escapable, command[i:i+1]) {
				result.WriteByte('\\')
			}
		case command[i] == '%' && escapable != "":
			return result.String()
		}
		result.WriteByte(command[i])
	}
	return result.String()
}

func TestCronLinePreservesArguments(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		expected := argsGenerator.Draw(t, "args")
		line := cron{}.RenderFiles(Entry{Hour: 3, Minute: 15, Args: expected})[0].Content
		for _, escapable := range []string{``, `%`, `%\`} {
			actual, err := shell.Fields(unescapeCronCommand(strings.TrimPrefix(line, "15 3 * * * "), escapable), nil)
			if err != nil || !slices.Equal(actual, expected) {
				t.Fatalf("%q with the escapes %q: actual %q (%v), expected %q", line, escapable, actual, err, expected)
			}
		}
	})
}

func TestSystemdServicePreservesArguments(t *testing.T) {
	commandPattern, wordPattern := regexp.MustCompile(`ExecStart=(.*)`), regexp.MustCompile(`"(\\.|[^"\\])*"|\S+`)
	expand := strings.NewReplacer("%%", "%", "$$", "$", "%", "<specifier>", "$", "<variable>").Replace
	rapid.Check(t, func(t *rapid.T) {
		expected := argsGenerator.Draw(t, "args")
		service := systemd{}.RenderFiles(Entry{Args: expected})[0].Content
		var actual []string
		for _, word := range wordPattern.FindAllString(commandPattern.FindStringSubmatch(service)[1], -1) {
			if unquoted, err := strconv.Unquote(word); err == nil {
				word = unquoted
			}
			actual = append(actual, expand(word))
		}
		if strings.ContainsAny(actual[0], `'"\$`) {
			t.Fatalf("systemd cannot run the program %q", actual[0])
		}
		if !slices.Equal(actual, expected) && !slices.Equal(actual, append([]string{"/bin/sh", "-c", `exec "$0" "$@"`}, expected...)) {
			t.Fatalf("actual %q, expected %q", actual, expected)
		}
	})
}

func TestLaunchdPlistPreservesArguments(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		expected := argsGenerator.Draw(t, "args")
		var plist struct {
			Args []string `xml:"dict>array>string"`
		}
		err := xml.Unmarshal([]byte(launchd{expected[0]}.RenderFiles(Entry{Args: expected})[0].Content), &plist)
		if err != nil || !slices.Equal(plist.Args, expected) {
			t.Fatalf("actual %q (%v), expected %q", plist.Args, err, expected)
		}
	})
}

func TestValidateRejectsNewline(t *testing.T) {
	if (Entry{Args: []string{"/bin/ingest", "a\nb"}}).Validate() == nil {
		t.Error("expected an error for an argument with a newline")
	}
}

func TestReportCoversLastCompleteWeek(t *testing.T) {
	for day, expected := range map[int]string{3: "2026-W52.md", 4: "2026-W53.md", 10: "2026-W53.md", 11: "2027-W01.md"} {
		steps := Job{}.ListSteps(time.Date(2027, time.January, day, 3, 15, 0, 0, time.UTC))
		if args := steps[len(steps)-1].Args; !slices.Contains(args, expected) {
			t.Errorf("on January %d: actual %q, expected the file %s", day, args, expected)
		}
	}
}
