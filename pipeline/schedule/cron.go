package schedule

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
)

// cronMarker ends tokenlake's line in the crontab. The shell treats it as a comment.
const cronMarker = " # tokenlake-nightly"

var (
	// plainArgumentPattern matches arguments that need no quoting in any scheduler.
	plainArgumentPattern  = regexp.MustCompile(`^[A-Za-z0-9_./:,=-]+$`)
	missingCrontabPattern = regexp.MustCompile(`(?i)^$|no crontab|no such file`)

	// cronEscaper escapes the inside of a single-quoted shell word. Most cron daemons end the
	// command at an unescaped % and remove the backslash from \%, and some also reduce \\ to \.
	// Placing \% outside the quotes, and '' after each backslash, works with all of them.
	cronEscaper = strings.NewReplacer(`'`, `'\''`, `%`, `'\%'`, `\`, `\''`)
)

// cron keeps the entry as one line of the user's crontab.
type cron struct{}

func (cron) Name() string { return "cron" }

func (cron) Probe(context.Context) error {
	_, err := exec.LookPath("crontab")
	return err
}

func (cron) QuoteArgument(arg string) string {
	if plainArgumentPattern.MatchString(arg) {
		return arg
	}
	return "'" + cronEscaper.Replace(arg) + "'"
}

func (c cron) RenderFiles(entry Entry) []File {
	return []File{{"crontab", fmt.Sprintf("%d %d * * * %s%s\n", entry.Minute, entry.Hour, joinArguments(entry.Args, c.QuoteArgument, " "), cronMarker)}}
}

func (cron) ReadFiles(ctx context.Context) ([]File, error) {
	crontab, err := readCrontab(ctx)
	var files []File
	for line := range strings.Lines(crontab) {
		if isTokenlakeLine(line) {
			files = append(files, File{"crontab", line})
		}
	}
	return files, err
}

// IsActive is always true, because cron reads the crontab without being told to.
func (cron) IsActive(context.Context) bool { return true }

func (c cron) Install(ctx context.Context, entry Entry) error {
	return replaceCrontabLine(ctx, c.RenderFiles(entry)[0].Content)
}

func (cron) Remove(ctx context.Context) error { return replaceCrontabLine(ctx, "") }

func isTokenlakeLine(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasSuffix(line, cronMarker) && !strings.HasPrefix(line, "#")
}

// readCrontab returns "" if the user has no crontab. It returns an error for
// any other failure, so that an unreadable crontab is never overwritten.
func readCrontab(ctx context.Context) (string, error) {
	crontab, err := runCommand(ctx, "", "crontab", "-l")
	if errors.Is(err, exec.ErrNotFound) {
		return "", nil
	}
	if exitErr, ok := errors.AsType[*exec.ExitError](err); ok && exitErr.ExitCode() == 1 {
		if commandErr, _ := errors.AsType[*commandError](err); missingCrontabPattern.MatchString(commandErr.stderr) {
			return "", nil
		}
	}
	return crontab, err
}

// replaceCrontabLine keeps the position of an existing line, because variables such as MAILTO apply to the lines below them.
func replaceCrontabLine(ctx context.Context, replacement string) error {
	current, err := readCrontab(ctx)
	if err != nil {
		return err
	}
	var updated strings.Builder
	for line := range strings.Lines(current) {
		if isTokenlakeLine(line) {
			updated.WriteString(replacement)
			replacement = ""
		} else {
			updated.WriteString(strings.TrimSuffix(line, "\n") + "\n")
		}
	}
	updated.WriteString(replacement)
	if updated.String() != current {
		_, err = runCommand(ctx, updated.String(), "crontab", "-")
	}
	return err
}
