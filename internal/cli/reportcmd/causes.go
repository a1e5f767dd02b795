package reportcmd

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tokenlake/tokenlake/internal/cli"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/report/audit"
	"github.com/tokenlake/tokenlake/pipeline/report/cache"
	"github.com/tokenlake/tokenlake/pipeline/report/prefix"
	"github.com/tokenlake/tokenlake/pipeline/report/promptcontext"
	"github.com/tokenlake/tokenlake/pipeline/report/whatif"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

func newAuditCommand(in *invocation) *cobra.Command {
	var top uint
	var showSwob bool
	command := in.newCommand("audit [SESSION]", "why a session (an id, a prefix, or latest) was expensive; alone, sessions by avoidable cost",
		func(ctx context.Context, session *warehouse.Session, args []string) (report.Report, error) {
			if len(args) == 0 {
				return audit.LoadRanking(ctx, session, top)
			}
			return audit.Load(ctx, session, audit.Options{Session: args[0], ShowSwob: showSwob})
		})
	command.Args = cobra.MaximumNArgs(1)
	command.Flags().UintVar(&top, "top", 10, "without a session, list this many; 0 for all")
	command.Flags().BoolVar(&showSwob, "swob", false, "with a session, also show the health score and findings by Swob's rules")
	return command
}

func newContextCommand(in *invocation) *cobra.Command {
	var options promptcontext.Options
	command := in.newCommand("context [SESSION]", "what the prompts contained and what each part cost, in a period or one session",
		func(ctx context.Context, session *warehouse.Session, args []string) (report.Report, error) {
			if len(args) > 0 {
				options.SessionName = args[0]
			}
			return promptcontext.Load(ctx, session, options)
		})
	command.Args = cobra.MaximumNArgs(1)
	command.Flags().UintVar(&options.Top, "top", 5, "list this many names per component; 0 for all")
	return command
}

func newCacheCommand(in *invocation) *cobra.Command {
	var options cache.BreaksOptions
	command := in.newCommand("cache", "the prompt cache: its hit rate, what it saved, and where it broke",
		func(ctx context.Context, session *warehouse.Session, _ []string) (report.Report, error) {
			if options.ShowLatest || options.ShowHistory {
				return cache.LoadBreaks(ctx, session, options)
			}
			return cache.Load(ctx, session, cache.Options{Period: options.Period})
		})
	flags := command.Flags()
	cli.ChoiceVar(flags, &options.Period, "period", "the length of a row", "day", "week", "month")
	flags.BoolVar(&options.ShowLatest, "breaks", false, "list the latest cache breaks, each with its cause and cost")
	flags.BoolVar(&options.ShowHistory, "history", false, "count the cache breaks by cause and period")
	flags.UintVar(&options.Top, "top", 20, "with --breaks, list this many; 0 for all")
	return command
}

func newWhatIfCommand(in *invocation) *cobra.Command {
	var options whatif.Options
	command := in.newCommand("whatif", "what the same calls would have cost with another model, cache lifetime or compaction threshold",
		func(ctx context.Context, session *warehouse.Session, _ []string) (report.Report, error) {
			return whatif.Load(ctx, session, options)
		})
	flags := command.Flags()
	flags.StringVar(&options.Model, "use-model", "", "price the calls as calls of this `MODEL`")
	flags.Func("cache-ttl", "give Claude's cache this `LIFETIME`: 5m or 1h", func(text string) error {
		if options.CacheTTL = strings.ToLower(text); options.CacheTTL != "5m" && options.CacheTTL != "1h" {
			return errors.New("expected 5m or 1h")
		}
		return nil
	})
	flags.Func("compact-at", "compact a context when it exceeds this many `TOKENS`, such as 150000 or 150k", func(text string) (err error) {
		options.CompactAtTokens, err = parseTokenCount(text)
		return err
	})
	flags.BoolVar(&options.SubagentsOnly, "subagents-only", false, "change only the calls of subagents")
	return command
}

func parseTokenCount(text string) (int64, error) {
	digits := strings.NewReplacer(",", "", "_", "", "k", "e3", "m", "e6").Replace(strings.ToLower(text))
	if count, err := strconv.ParseFloat(digits, 64); err == nil && count >= 2e4 && count <= 1e8 {
		return int64(count), nil
	}
	return 0, errors.New("expected a token count from 20k to 100m")
}

func newPrefixCommand(in *invocation) *cobra.Command {
	var options prefix.Options
	var periods periodFlags
	command := in.newCommand("prefix", "what every request contains before you type anything, and what starting a subagent costs",
		func(ctx context.Context, session *warehouse.Session, _ []string) (report.Report, error) {
			options.Periods = periods.listKinds()
			return prefix.Load(ctx, session, options)
		})
	periods.addFlags(command.Flags())
	command.Flags().BoolVar(&options.History, "history", false, "list every measurement, not only the latest of each harness and variant")
	command.Flags().UintVar(&options.Top, "top", 10, "list this many tools, parts and changes in the text; 0 for all")
	return command
}
