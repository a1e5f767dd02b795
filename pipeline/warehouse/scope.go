package warehouse

import (
	"slices"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/config"
)

// Scope is everything besides the lake that the models' rows depend on. Templates read it as scope.
type Scope struct {
	Filter
	// ReadFrom excludes the partitions of calls and messages that end more than a day before it,
	// so that a report on recent weeks does not grow with the lake. The zero time includes all.
	ReadFrom time.Time
	// Current and Previous are the two periods that a periodic report compares.
	Current, Previous Period

	TicketPattern config.TicketPattern
	CostCenters   []config.CostCenter
	Statement     config.StatementSelection
	Settings      config.Settings
	Budgets       []config.Budget
	Plans         []config.Plan
	// BudgetPeriod is the time whose budgets are checked. By default it is its last day, or today.
	BudgetPeriod Period
}

// Filter selects rows. A field's zero value selects everything.
type Filter struct {
	Period
	Sources   []string
	Models    []string // as logged
	Projects  []string // names or absolute paths; see project.Map.Select
	Users     []string // members of a team
	SessionID string
}

// IsZero reports whether f selects everything.
func (f Filter) IsZero() bool {
	return f.Period == Period{} && f.SessionID == "" && len(f.Sources)+len(f.Models)+len(f.Projects)+len(f.Users) == 0
}

// Period is the half-open interval from Since to Until. A zero bound is open.
type Period struct {
	Since time.Time `json:"since,omitzero"`
	Until time.Time `json:"until,omitzero"`
}

// Intersect returns the time that lies in both periods.
func (p Period) Intersect(other Period) Period {
	if other.Since.After(p.Since) {
		p.Since = other.Since
	}
	if p.Until.IsZero() || !other.Until.IsZero() && other.Until.Before(p.Until) {
		p.Until = other.Until
	}
	return p
}

// clone returns a copy that shares no memory with s.
func (s Scope) clone() Scope {
	s.Sources, s.Models, s.Projects = slices.Clone(s.Sources), slices.Clone(s.Models), slices.Clone(s.Projects)
	s.Budgets, s.Plans = slices.Clone(s.Budgets), slices.Clone(s.Plans)
	s.Users, s.CostCenters = slices.Clone(s.Users), slices.Clone(s.CostCenters)
	for i, center := range s.CostCenters {
		s.CostCenters[i].Users, s.CostCenters[i].Projects = slices.Clone(center.Users), slices.Clone(center.Projects)
	}
	s.Statement = config.StatementSelection{Workspaces: slices.Clone(s.Statement.Workspaces), Keys: slices.Clone(s.Statement.Keys)}
	return s
}
