// Package reportcmd is the command line of report. It turns flags into options, in one file for each group of reports.
package reportcmd

import (
	"github.com/spf13/cobra"

	"github.com/tokenlake/tokenlake/internal/cli"
	"github.com/tokenlake/tokenlake/pipeline/report"
)

// Program is the command report.
var Program = cli.Program{Name: "report", NewCommand: newRootCommand}

func newRootCommand(environment cli.Environment) *cobra.Command {
	in := &invocation{Environment: environment}
	root := &cobra.Command{
		Use:  "report",
		Long: "report tells what your coding agents cost, from the lake that ingest fills.\nWithout a command, it prints the weekly report.",
	}
	flags := root.PersistentFlags()
	cli.ChoiceVar(flags, &in.format, "format", "the output's format; json and csv ignore the default of --top",
		report.FormatMarkdown, report.FormatHTML, report.FormatJSON, report.FormatCSV)
	flags.StringVar(&in.tableName, "table", "", "with --format csv, write only the table with this `NAME`")
	flags.StringVar(&in.outputPath, "out", "", "write to this `FILE`, which is replaced atomically")
	flags.StringVar(&in.zoneName, "tz", "", "the time `ZONE` of days and weeks, such as Europe/Berlin (default: local)")
	in.filter.addFlags(flags)
	flags.StringVar(&in.pricesPath, "prices", "", "your own prices `FILE` (default: prices.csv beside the config file)")
	in.configFlags.AddFlags(flags)

	week, usage := newWeekCommand(in), newUsageCommand(in)
	addGroup(root, "What did it cost?",
		week,
		newMonthCommand(in),
		newCompareCommand(in),
		usage,
		newSessionsCommand(in),
	)
	addGroup(root, "Am I within my limits?",
		newStatusCommand(in),
		newLimitsCommand(in),
		newBlocksCommand(in),
		newBudgetCommand(in),
	)
	addGroup(root, "Why did it cost that, and what should change?",
		newAuditCommand(in),
		newContextCommand(in),
		newCacheCommand(in),
		newWhatIfCommand(in),
		newPrefixCommand(in),
	)
	addGroup(root, "Do the token-saving tools pay?",
		newGainCommand(in),
		newEconomicsCommand(in),
		newAdoptionCommand(in),
		newOverheadCommand(in),
	)
	addGroup(root, "Are the figures right?",
		newCoverageCommand(in),
		newExplainCommand(in),
		newReconcileCommand(in),
	)
	addGroup(root, "Any other question:", newSQLCommand(in))
	cli.SetDefaultCommand(root, week)
	cli.SetImplyingFlag(usage, "by")
	return root
}

// addGroup adds commands to root, under a title in its help.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}
