package cli

import (
	"io"
	"regexp"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var (
	shells              = []string{"bash", "zsh", "fish"}
	pathArgumentPattern = regexp.MustCompile(`FILE|DIR|LAKE`)
)

func writeCompletionScript(root *cobra.Command, shell string, out io.Writer) error {
	switch shell {
	case "bash":
		return root.GenBashCompletionV2(out, true)
	case "zsh":
		return root.GenZshCompletion(out)
	default:
		return root.GenFishCompletion(out, true)
	}
}

// registerCompletions completes the values of choice flags, and completes paths
// for the flags and arguments whose placeholder in the help is FILE or DIR.
func registerCompletions(command *cobra.Command) {
	completeFiles := cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	if pathArgumentPattern.MatchString(command.Use) {
		command.ValidArgsFunction = completeFiles
	}
	register := func(flag *pflag.Flag) {
		var complete cobra.CompletionFunc
		placeholder, _ := pflag.UnquoteUsage(flag)
		switch choice, isChoice := flag.Value.(*choiceValue); {
		case isChoice:
			complete = cobra.FixedCompletions(choice.choices, cobra.ShellCompDirectiveNoFileComp)
		case placeholder == "FILE":
			complete = completeFiles
		case placeholder == "DIR":
			complete = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
		default:
			return
		}
		_ = command.RegisterFlagCompletionFunc(flag.Name, complete) // fails only for a shared flag that is already registered
	}
	command.Flags().VisitAll(register)
	command.PersistentFlags().VisitAll(register)
}
