package reportcmd

import (
	"context"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tokenlake/tokenlake/internal/cli"
	"github.com/tokenlake/tokenlake/pipeline/config"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/report/budget"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

func newBudgetCommand(in *invocation) *cobra.Command {
	var f budgetFlags
	command := in.newCommand("budget", "spend against your limits and plans; exits with 3 if a limit is exceeded",
		func(ctx context.Context, session *warehouse.Session, _ []string) (report.Report, error) {
			budgets, plans, err := f.parse()
			if err != nil {
				return nil, err
			}
			return budget.Load(ctx, session.WithScope(func(scope *warehouse.Scope) {
				if budgets != nil {
					scope.Budgets = budgets
				}
				if plans != nil {
					scope.Plans = plans
				}
			}))
		})
	f.set = command.Flags()
	f.set.StringArrayVar(&f.limits, "limit", nil, "a limit in `USD`, such as 200 or 10/day, instead of the config's; repeatable")
	cli.ChoiceVar(f.set, &f.period, "period", "what a --limit without a period is for", config.BudgetPeriods...)
	f.set.BoolVar(&f.eachProject, "each-project", false, "give every project the --limit, rather than all together")
	f.set.StringVar(&f.planPrice, "plan-price", "", "your plan's monthly price in `USD`, instead of the config's plans")
	return command
}

type budgetFlags struct {
	set         *pflag.FlagSet
	limits      []string
	period      string
	eachProject bool
	planPrice   string
}

// parse returns the budgets and the plans that the flags give. Each is nil if its flag is absent.
func (f *budgetFlags) parse() (budgets []config.Budget, plans []config.Plan, err error) {
	if len(f.limits) == 0 && (f.set.Changed("period") || f.eachProject) {
		return nil, nil, cli.NewUsageError("--period and --each-project describe a --limit: give one")
	}
	for _, limit := range f.limits {
		parsed, err := f.parseLimit(limit)
		if err != nil {
			return nil, nil, cli.NewUsageError("--limit %s: %w", limit, err)
		}
		budgets = append(budgets, parsed)
	}
	if f.planPrice != "" {
		price, err := config.ParseUSD(f.planPrice)
		if err != nil {
			return nil, nil, cli.NewUsageError("--plan-price %s: %w", f.planPrice, err)
		}
		plans = []config.Plan{{MonthlyUSD: price}}
	}
	return budgets, plans, nil
}

func (f *budgetFlags) parseLimit(text string) (limit config.Budget, err error) {
	amount, period, hasPeriod := strings.Cut(strings.ToLower(text), "/")
	if limit.Period = f.period; hasPeriod {
		limit.Period = period
	}
	if f.eachProject {
		limit.Project = config.EachProject
	}
	if limit.LimitUSD, err = config.ParseUSD(amount); err != nil {
		return limit, err
	}
	return limit, limit.Validate()
}
