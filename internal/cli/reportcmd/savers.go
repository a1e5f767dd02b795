package reportcmd

import (
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tokenlake/tokenlake/internal/cli"
	"github.com/tokenlake/tokenlake/pipeline/config"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/report/caveman"
	"github.com/tokenlake/tokenlake/pipeline/report/rtk"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

func newGainCommand(in *invocation) *cobra.Command {
	var options rtk.GainOptions
	var periods periodFlags
	var flags *pflag.FlagSet
	command := in.newCommand("gain", "the tokens that rtk saved, and rtk's own figures",
		func(ctx context.Context, session *warehouse.Session, _ []string) (report.Report, error) {
			options.Periods, options.ShowQuota = periods.listKinds(), options.ShowQuota || flags.Changed("tier")
			return rtk.LoadGain(ctx, session, options)
		})
	flags = command.Flags()
	periods.addFlags(flags)
	flags.BoolVarP(&options.ShowGraph, "graph", "g", false, "chart the last 30 days that have runs")
	flags.BoolVarP(&options.ShowHistory, "history", "H", false, "list the newest runs")
	flags.BoolVarP(&options.ShowQuota, "quota", "q", false, "compare each month with rtk's estimate of a plan's quota")
	cli.ChoiceVar(flags, &options.Tier, "tier", "the plan for --quota", "20x", "5x", "pro")
	flags.BoolVarP(&options.ShowFailures, "failures", "F", false, "list the commands that rtk could not parse")
	return command
}

func newEconomicsCommand(in *invocation) *cobra.Command {
	var options rtk.EconomicsOptions
	var periods periodFlags
	command := in.newCommand("economics", "what rtk's savings are worth, compared with your spend",
		func(ctx context.Context, session *warehouse.Session, _ []string) (report.Report, error) {
			options.Periods = periods.listKinds()
			return rtk.LoadEconomics(ctx, session, options)
		})
	periods.addFlags(command.Flags())
	command.Flags().BoolVarP(&options.Verbose, "verbose", "v", false, "also list the blended and active values of each period")
	return command
}

func newAdoptionCommand(in *invocation) *cobra.Command {
	var options rtk.AdoptionOptions
	var periods periodFlags
	command := in.newCommand("adoption", "whether rtk is worth installing, or which shell calls went through it",
		func(ctx context.Context, session *warehouse.Session, _ []string) (report.Report, error) {
			options.Periods = periods.listKinds()
			return rtk.LoadAdoption(ctx, session, options)
		})
	periods.addFlags(command.Flags())
	command.Flags().UintVar(&options.Top, "top", 10, "list this many sessions and commands on the page; 0 for all")
	return command
}

func newOverheadCommand(in *invocation) *cobra.Command {
	var options caveman.Options
	var periods periodFlags
	var overrides config.Settings
	var printsShareLine bool
	var flags *pflag.FlagSet
	command := in.newCommand("overhead", "whether caveman's terse replies pay for its rules",
		func(ctx context.Context, session *warehouse.Session, _ []string) (report.Report, error) {
			session = session.WithScope(func(scope *warehouse.Scope) {
				if flags.Changed("ratio") {
					scope.Settings.CavemanRatio = overrides.CavemanRatio
				}
				if flags.Changed("rule-tokens") {
					scope.Settings.CavemanOverheadTokens = overrides.CavemanOverheadTokens
				}
			})
			if err := new(session.Scope().Settings).Validate(); err != nil {
				return nil, cli.NewUsageError("%w", err)
			}
			options.Periods, options.OnlyActive = periods.listKinds(), in.writesPage()
			if !in.writesPage() {
				options.Top = 0
			}
			overhead, err := caveman.Load(ctx, session, options)
			if err == nil && printsShareLine {
				return caveman.NewShareLine(overhead), nil
			}
			return overhead, err
		})
	flags = command.Flags()
	periods.addFlags(flags)
	flags.StringVar(&options.Session, "session", "", "only the session with this `ID`, a prefix of it, or latest")
	flags.UintVar(&options.Top, "top", 15, "list this many sessions on the page, newest first; 0 for all")
	flags.BoolVar(&printsShareLine, "share", false, "print one line to share")
	flags.Float64Var(&overrides.CavemanRatio, "ratio", 0,
		"assume that the modes full and caveman remove this `FRACTION` of the prose, unless a reduction is observed (default: caveman_ratio, 0.65)")
	flags.Int64Var(&overrides.CavemanOverheadTokens, "rule-tokens", 0,
		"assume that the rules add `N` input tokens to a response, unless their size is logged (default: caveman_overhead_tokens, 1250)")
	return command
}
