package reportcmd

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tokenlake/tokenlake/internal/cli"
	"github.com/tokenlake/tokenlake/pipeline/config"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/report/coverage"
	"github.com/tokenlake/tokenlake/pipeline/report/explain"
	"github.com/tokenlake/tokenlake/pipeline/report/reconcile"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

func newCoverageCommand(in *invocation) *cobra.Command {
	return in.newCommand("coverage", "how complete the figures are: what is priced, what is missing, and how to fix it",
		func(ctx context.Context, session *warehouse.Session, _ []string) (report.Report, error) {
			return coverage.Load(ctx, session)
		})
}

func newExplainCommand(in *invocation) *cobra.Command {
	var options explain.Options
	command := in.newCommand("explain SESSION|EVENT", "where a session's or a call's cost comes from: log lines, tokens, price rows, arithmetic",
		func(ctx context.Context, session *warehouse.Session, args []string) (report.Report, error) {
			options.ID = args[0]
			return explain.Load(ctx, session, options)
		})
	command.Args = cli.RequireOneArgument("a session's or an event's id, the start of either, or latest")
	command.Flags().UintVar(&options.Top, "top", 15, "list this many of a session's most expensive calls in the text; 0 for all")
	return command
}

func newReconcileCommand(in *invocation) *cobra.Command {
	var selection config.StatementSelection
	command := in.newCommand("reconcile", "why the provider's statement differs from the logged spend",
		func(ctx context.Context, session *warehouse.Session, _ []string) (report.Report, error) {
			if len(selection.Workspaces)+len(selection.Keys) > 0 {
				session = session.WithScope(func(scope *warehouse.Scope) { scope.Statement = selection })
			}
			return reconcile.Load(ctx, session)
		})
	command.Flags().StringArrayVar(&selection.Workspaces, "workspace", nil, "only the statement's workspace or project of this `NAME`; repeatable")
	command.Flags().StringArrayVar(&selection.Keys, "key", nil, "only the statement's API key of this `NAME` or id; repeatable")
	return command
}
