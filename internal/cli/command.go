package cli

import (
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const (
	maxHelpWidth          = 110
	impliedFlagAnnotation = "tokenlake_implied_by_flag"
)

func init() {
	cobra.EnableCommandSorting = false
	cobra.AddTemplateFunc("formatFlags", formatFlags)
}

// SetDefaultCommand makes root run command, and accept its flags, when no subcommand is given.
func SetDefaultCommand(root, command *cobra.Command) {
	command.Flags().SortFlags = false
	root.Flags().AddFlagSet(command.Flags())
	root.RunE = func(root *cobra.Command, args []string) error {
		command.SetContext(root.Context())
		return command.RunE(command, args)
	}
}

// SetImplyingFlag makes the flag flagName select command when no subcommand is given.
func SetImplyingFlag(command *cobra.Command, flagName string) {
	command.Annotations = map[string]string{impliedFlagAnnotation: flagName}
}

// RequireOneArgument accepts exactly one non-empty argument. description completes the error message.
func RequireOneArgument(description string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) != 1 || args[0] == "" {
			return NewUsageError("%s takes one argument: %s", command.Name(), description)
		}
		return nil
	}
}

func rejectArguments(command *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, subcommand := range command.Commands() {
		if subcommand.IsAvailableCommand() {
			names = append(names, subcommand.Name())
		}
	}
	if len(names) > 0 {
		return NewUsageError("unknown command %q: choose from %s", args[0], strings.Join(names, ", "))
	}
	return NewUsageError("%s takes no argument, but got %q", command.Name(), args[0])
}

// configureRoot applies the conventions of both programs to the command tree. A command without Args takes no argument.
func configureRoot(root *cobra.Command, streams Streams) {
	root.SetIn(streams.In)
	root.SetOut(streams.Out)
	root.SetErr(streams.Err)
	root.SilenceErrors, root.SilenceUsage = true, true
	root.CompletionOptions.DisableDefaultCmd = true
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	root.SetUsageTemplate(strings.NewReplacer(
		".LocalFlags.FlagUsages", "formatFlags . .LocalFlags",
		".InheritedFlags.FlagUsages", "formatFlags . .InheritedFlags",
	).Replace(root.UsageTemplate()) + "\nExit codes: 0 success, 1 failure, 2 bad usage, 3 completed with warnings.\n")
	visitCommands(root, func(command *cobra.Command) {
		command.Flags().SortFlags, command.PersistentFlags().SortFlags = false, false
		if command.Args == nil {
			command.Args = rejectArguments
		}
		registerCompletions(command)
	})
}

func visitCommands(command *cobra.Command, visit func(*cobra.Command)) {
	visit(command)
	for _, subcommand := range command.Commands() {
		visitCommands(subcommand, visit)
	}
}

// formatFlags wraps the help of flags, and removes the Go types that pflag prints for booleans and counts.
func formatFlags(command *cobra.Command, flags *pflag.FlagSet) string {
	width := maxHelpWidth
	if terminal, ok := getTerminal(command.Root().OutOrStdout()); ok {
		width = min(width, terminal.Width)
	}
	const booleanValues = "[=true|false]"
	return strings.NewReplacer(booleanValues, strings.Repeat(" ", len(booleanValues)), " uint ", " N    ").Replace(flags.FlagUsagesWrapped(width))
}

// moveSubcommandFirst returns args with the subcommand's name, given or implied, at index 0.
// cobra assumes that a flag unknown to root takes a value, so it would miss "verify" in "--repair verify".
func moveSubcommandFirst(root *cobra.Command, args []string) []string {
	leadingFlags := pflag.NewFlagSet("", pflag.ContinueOnError)
	leadingFlags.SetOutput(io.Discard)
	leadingFlags.SetInterspersed(false)
	declare := func(flag *pflag.Flag) {
		if leadingFlags.Lookup(flag.Name) == nil && leadingFlags.ShorthandLookup(flag.Shorthand) == nil {
			leadingFlags.StringP(flag.Name, flag.Shorthand, "", "")
			leadingFlags.Lookup(flag.Name).NoOptDefVal = flag.NoOptDefVal
		}
	}
	visitCommands(root, func(command *cobra.Command) {
		command.PersistentFlags().VisitAll(declare)
		command.Flags().VisitAll(declare)
	})
	if err := leadingFlags.Parse(args); err != nil {
		return args // cobra reports the error
	}
	if index := len(args) - leadingFlags.NArg(); index < len(args) && leadingFlags.ArgsLenAtDash() < 0 {
		return slices.Concat(args[index:index+1], args[:index], args[index+1:])
	}
	for _, command := range root.Commands() {
		if leadingFlags.Changed(command.Annotations[impliedFlagAnnotation]) {
			return append([]string{command.Name()}, args...)
		}
	}
	return append([]string{}, args...) // cobra replaces nil with os.Args
}
