package cli_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"github.com/tokenlake/tokenlake/internal/cli"
)

// testProgram's commands print their name, their arguments and the year.
var testProgram = cli.Program{Name: "prog", NewCommand: func(environment cli.Environment) *cobra.Command {
	root := &cobra.Command{Use: "prog"}
	addCommand := func(use string) *cobra.Command {
		command := &cobra.Command{Use: use, RunE: func(command *cobra.Command, args []string) error {
			_, err := fmt.Fprintln(environment.Out, command.Name(), args, environment.Now().Year())
			return err
		}}
		root.AddCommand(command)
		return command
	}
	cli.ChoiceVar(root.PersistentFlags(), new(string), "format", "", "json", "csv")
	root.PersistentFlags().String("out", "", "a `FILE`")
	week, usage, sql := addCommand("week"), addCommand("usage"), addCommand("sql FILE")
	week.Flags().String("week", "", "")
	usage.Flags().String("by", "", "")
	sql.Flags().BoolP("list", "l", false, "")
	sql.Args = cli.RequireOneArgument("a file")
	cli.SetDefaultCommand(root, week)
	cli.SetImplyingFlag(usage, "by")
	return root
}}.WithClock(func() time.Time { return time.Date(2001, time.January, 1, 0, 0, 0, 0, time.UTC) })

func execute(t *testing.T, commandLine string) (exitCode int, stdout, stderr string) {
	var out, errOut strings.Builder
	args := strings.Fields(commandLine)
	for i, arg := range args {
		args[i] = strings.Trim(arg, "'")
	}
	exitCode = testProgram.Execute(t.Context(), args, cli.Streams{Out: &out, Err: &errOut})
	return exitCode, out.String(), errOut.String()
}

func TestCommandLineOutput(t *testing.T) {
	for commandLine, expectedPrefix := range map[string]string{
		"":                           "week [] 2001",
		"--week last":                "week []",
		"--out usage":                "week []",
		"--by=day":                   "usage []",
		"--format CSV --by day":      "usage []",
		"--by week usage":            "usage []",
		"--list sql usage":           "sql [usage]",
		"-l --out week sql -- -x":    "sql [-x]",
		"sql --version":              "tokenlake prog ",
		"--completion bash":          "# bash completion",
		"--completion zsh":           "#compdef prog",
		"--completion fish":          "# fish completion",
		"__complete --we":            "--week",
		"__complete sql --format ''": "json\ncsv\n",
		"__complete --out ''":        ":0\n", // the shell completes file names
		"__complete sql ''":          ":0\n",
		"__complete week ''":         ":4\n", // no file names
	} {
		if exitCode, stdout, stderr := execute(t, commandLine); exitCode != cli.ExitSuccess || !strings.HasPrefix(stdout, expectedPrefix) {
			t.Errorf("%q: actual exit code %d and output %q %q, expected the prefix %q", commandLine, exitCode, stdout, stderr, expectedPrefix)
		}
	}
}

func TestBadUsageExitsWithOneLine(t *testing.T) {
	for _, commandLine := range []string{"weak", "week extra", "sql", "--list", "week --by day", "--format xml", "--out", "--completion csh", "-- week"} {
		if exitCode, stdout, stderr := execute(t, commandLine); exitCode != cli.ExitUsage || stdout != "" || strings.Count(stderr, "\n") != 1 {
			t.Errorf("%q: actual exit code %d and output %q %q, expected %d and one line", commandLine, exitCode, stdout, stderr, cli.ExitUsage)
		}
	}
}
