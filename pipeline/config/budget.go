package config

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source/registry"
)

// BudgetPeriods lists what a limit can apply to.
var BudgetPeriods = []string{"month", "week", "day", "session"}

// EachProject, as a budget's project, gives every project that limit.
const EachProject = "*"

// EachUser, as the user of a budget or a plan, gives every member of a team that limit or plan.
const EachUser = "*"

// Budget is a limit on spend.
type Budget struct {
	Period   string  `toml:"period"`
	LimitUSD float64 `toml:"limit_usd"`
	Project  string  `toml:"project"` // as for --project; "" for all together
	Source   string  `toml:"source"`
	User     string  `toml:"user"` // a member of a team, or EachUser; "" for all together
}

// Plan is a subscription, to compare with what its use is worth at list prices.
type Plan struct {
	MonthlyUSD float64 `toml:"monthly_usd"`
	Source     string  `toml:"source"` // "" for all
	User       string  `toml:"user"`   // a member of a team, or EachUser; "" for one plan that all share
}

// Validate returns an error for the first invalid field of b.
func (b Budget) Validate() error {
	if !slices.Contains(BudgetPeriods, b.Period) {
		return fmt.Errorf("the period is %q: choose from %s", b.Period, strings.Join(BudgetPeriods, ", "))
	}
	if b.Source != "" && !slices.Contains(registry.ListNames(), b.Source) {
		return fmt.Errorf("unknown source %q: choose from %s", b.Source, strings.Join(registry.ListNames(), ", "))
	}
	return validateAmount(b.LimitUSD)
}

var (
	errInvalidAmount = errors.New("the amount must be a number of dollars above 0, without a thousands separator, such as 1000 or 12.50")
	// ambiguousAmountPattern matches amounts such as 1.000, which many locales read as a thousand.
	ambiguousAmountPattern = regexp.MustCompile(`^[1-9][0-9]{0,2}\.[0-9]{3}$`)
)

// ParseUSD parses a positive amount of dollars, with an optional dollar sign.
func ParseUSD(text string) (float64, error) {
	text = strings.TrimPrefix(strings.TrimSpace(text), "$")
	amount, err := strconv.ParseFloat(text, 64)
	if err != nil || ambiguousAmountPattern.MatchString(text) {
		return 0, errInvalidAmount
	}
	return amount, validateAmount(amount)
}

func validateAmount(amount float64) error {
	if !(amount > 0) || math.IsInf(amount, 0) { // negated to reject NaN too
		return errInvalidAmount
	}
	return nil
}

// AsBudget returns the budget whose use is the plan's value.
func (p Plan) AsBudget() Budget {
	return Budget{Period: "month", LimitUSD: p.MonthlyUSD, Source: p.Source, User: p.User}
}

func (c *Config) validateBudgets() error {
	for i, budget := range c.Budgets {
		if err := budget.Validate(); err != nil {
			return fmt.Errorf("budget %d: %w", i+1, err)
		}
	}
	for i, plan := range c.Plans {
		if err := plan.AsBudget().Validate(); err != nil {
			return fmt.Errorf("plan %d: %w", i+1, err)
		}
	}
	return nil
}
