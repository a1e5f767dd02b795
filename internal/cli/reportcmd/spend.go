package reportcmd

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tokenlake/tokenlake/internal/cli"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/report/compare"
	"github.com/tokenlake/tokenlake/pipeline/report/periodic"
	"github.com/tokenlake/tokenlake/pipeline/report/usage"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

func newWeekCommand(in *invocation) *cobra.Command {
	return newPeriodicCommand(in, periodic.Week, "week", "the weekly report: what the week cost, what changed and why",
		"the `WEEK`: last, this, one such as 2026-W52, or a date in it (default: the newest with data)")
}

func newMonthCommand(in *invocation) *cobra.Command {
	return newPeriodicCommand(in, periodic.Month, "month", "the monthly report, with a chargeback by project and person",
		"the `MONTH`: last, this, one such as 2026-12, or a date in it (default: the newest with data)")
}

// newPeriodicCommand returns a command whose period is chosen by a flag of the same name.
func newPeriodicCommand(in *invocation, unit periodic.Unit, name, summary, flagUsage string) *cobra.Command {
	options := periodic.Options{Unit: unit}
	command := in.newCommand(name, summary, func(ctx context.Context, session *warehouse.Session, _ []string) (report.Report, error) {
		return periodic.Load(ctx, session, options)
	})
	command.Flags().StringVar(&options.Period, name, "", flagUsage)
	command.Flags().BoolVar(&options.IsDigest, "digest", false, "write only a few lines, for a chat message")
	return command
}

func newCompareCommand(in *invocation) *cobra.Command {
	command := in.newCommand("compare [DATE | PERIOD PERIOD]", "two periods side by side, or the time before and after a date, with the causes of the change",
		func(ctx context.Context, session *warehouse.Session, args []string) (report.Report, error) {
			return compare.Load(ctx, session, compare.Options{Periods: args})
		})
	command.Args = cobra.MaximumNArgs(2)
	command.Example = `  report compare                     # the last two complete weeks
  report compare 2026-11 2026-12     # a period is a day, a week, a month, or FIRST..LAST
  report compare 2026-12-14          # from that day until now, and as many days before it`
	return command
}

func newUsageCommand(in *invocation) *cobra.Command {
	var options usage.Options
	command := in.newCommand("usage", "tokens and cost, grouped as you choose",
		func(ctx context.Context, session *warehouse.Session, _ []string) (report.Report, error) {
			return usage.Load(ctx, session, options)
		})
	command.Flags().StringSliceVar(&options.By, "by", []string{"day"}, "group by these `KEYS`: "+usage.ListDimensionNames())
	command.Flags().Lookup("by").DefValue = "day"
	return command
}

func newSessionsCommand(in *invocation) *cobra.Command {
	var options usage.SessionsOptions
	var order string
	command := in.newCommand("sessions", "sessions with their cost, most expensive first",
		func(ctx context.Context, session *warehouse.Session, _ []string) (report.Report, error) {
			options.NewestFirst = order == "recent"
			return usage.LoadSessions(ctx, session, options)
		})
	cli.ChoiceVar(command.Flags(), &order, "sort", "what comes first", "cost", "recent")
	command.Flags().UintVar(&options.Top, "top", 25, "list this many sessions; 0 for all")
	return command
}
