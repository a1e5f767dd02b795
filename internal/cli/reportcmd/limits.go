package reportcmd

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/report/limits"
	"github.com/tokenlake/tokenlake/pipeline/report/status"
	"github.com/tokenlake/tokenlake/pipeline/report/usage"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

func newLimitsCommand(in *invocation) *cobra.Command {
	var options limits.Options
	command := in.newCommand("limits", "how much of your plans' limits you used, and what 1% of them buys",
		func(ctx context.Context, session *warehouse.Session, _ []string) (report.Report, error) {
			return limits.Load(ctx, session, options)
		})
	command.Flags().UintVar(&options.Top, "top", 25, "list this many of the newest windows; 0 for all")
	return command
}

func newStatusCommand(in *invocation) *cobra.Command {
	return in.newCommand("status", "one line for a status bar: today, the open window, the budget and the savings",
		func(ctx context.Context, session *warehouse.Session, _ []string) (report.Report, error) {
			if session.Scope().Period != (warehouse.Period{}) {
				return nil, report.NewOptionError("status describes the present: omit --since and --until")
			}
			r, err := status.Load(ctx, session)
			if err == nil && in.format == report.FormatMarkdown {
				return report.Text{Content: r.Line + "\n"}, nil
			}
			return r, err
		})
}

func newBlocksCommand(in *invocation) *cobra.Command {
	var options usage.BlocksOptions
	command := in.newCommand("blocks", "Claude's five-hour windows, with their burn rate",
		func(ctx context.Context, session *warehouse.Session, _ []string) (report.Report, error) {
			return usage.LoadBlocks(ctx, session, options)
		})
	command.Flags().BoolVar(&options.OnlyActive, "active", false, "only the window that is open now")
	command.Flags().UintVar(&options.Top, "top", 25, "list this many of the newest windows; 0 for all")
	return command
}
