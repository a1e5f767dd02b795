package periodic

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/calendar"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

// Spend is the period's spend, in several groupings.
type Spend struct {
	Total Group `json:"total"`
	// Previous is the period before or, if this one is unfinished, the same part of it. It is null if --since excludes some of that.
	Previous       *Group  `json:"previous"`
	Days           []Group `json:"days"`
	Trend          []Group `json:"trend"`
	Sources        []Group `json:"sources"`
	Models         []Group `json:"models"`
	Projects       []Group `json:"projects"`
	Users          []Group `json:"users,omitempty"`
	CostCenters    []Group `json:"cost_centers,omitempty"`
	DayModels      []Group `json:"days_by_model"`
	Scopes         []Group `json:"scopes"`
	MissingReasons []Group `json:"missing_reasons"`

	groups []Group // every row of int_period_groups
}

// Group is a row of the model int_period_groups.
type Group struct {
	Section string `json:"section"`
	Key     string `json:"key"`
	Detail  string `json:"detail,omitempty"` // the model, if the group has two keys
	report.Totals
	Sessions            int64    `json:"sessions"`
	InputUSD            float64  `json:"input_usd"`
	CacheReadUSD        float64  `json:"cache_read_usd"`
	CacheWriteUSD       float64  `json:"cache_write_usd"`
	OutputUSD           float64  `json:"output_usd"`
	WebSearchUSD        float64  `json:"web_search_usd"`
	CacheSavedUSD       float64  `json:"cache_saved_usd"`
	UnknownTTLMarginUSD float64  `json:"unknown_ttl_margin_usd"`
	ChangeUSD           *float64 `json:"change_usd,omitempty"`
	SharePct            *float64 `json:"share_pct,omitempty"`
	LowerBoundCalls     int64    `json:"lower_bound_calls"`

	FirstDay             calendar.Date `json:"-" db:"first_day"`
	UncoveredTokens      int64         `json:"-" db:"uncovered_tokens"`
	FollowingUSD         *float64      `json:"-" db:"following_usd"`
	ChangePct            *float64      `json:"-" db:"change_pct"`
	CallsChangePct       *float64      `json:"-" db:"calls_change_pct"`
	CostPerCallChangePct *float64      `json:"-" db:"cost_per_call_change_pct"`
	InputPct             *float64      `json:"-" db:"input_pct"`
	CacheReadPct         *float64      `json:"-" db:"cache_read_pct"`
	CacheWritePct        *float64      `json:"-" db:"cache_write_pct"`
	OutputPct            *float64      `json:"-" db:"output_pct"`
	WebSearchPct         *float64      `json:"-" db:"web_search_pct"`
	ReportedPct          *float64      `json:"-" db:"reported_pct"`
}

func (g Group) isEmpty() bool { return g.BillingTokens == 0 && g.CostUSD == nil }

func getKey(group Group) string { return group.Key }

func (r *Report) loadSpend(ctx context.Context, trend *warehouse.Session) (err error) {
	unit := r.options.Unit
	if r.groups, err = warehouse.QueryRows[Group](ctx, trend, "periodic/groups", nil); err != nil {
		return err
	}
	r.Total = r.findGroup("total", "")
	if trend.Scope().Previous != (warehouse.Period{}) {
		r.Previous = new(r.findGroup("previous total", ""))
	}
	r.Sources, r.Models, r.Projects = r.listSection("source"), r.listSection("model"), r.listSection("project")
	r.Scopes, r.MissingReasons, r.DayModels = r.listSection("scope"), r.listSection("missing_reason"), r.listSection("day_model")
	r.Users, r.CostCenters = r.listUsers(), r.listSectionIfNamed("cost_center")

	firstDay := calendar.NewDate(r.observed.Since.In(trend.Zone))
	lastDay := calendar.NewDate(r.observed.Until.In(trend.Zone).Add(-time.Nanosecond))
	for day := r.Start; !r.End.Before(day); day = day.AddDays(1) {
		if group := r.findGroup("day", day.String()); !day.Before(firstDay) && !lastDay.Before(day) || group.BillingTokens > 0 {
			group.FirstDay = day
			r.Days = append(r.Days, group)
		}
	}
	for offset := 1 - trendLength; offset <= 0; offset++ {
		start := unit.add(r.Start, offset)
		if group := r.findGroup(unit.name, unit.formatKey(start)); len(r.Trend) > 0 && !lastDay.Before(start) || group.BillingTokens > 0 {
			group.FirstDay = start
			r.Trend = append(r.Trend, group)
		}
	}
	return nil
}

// listUsers returns the users' groups, followed by an empty one for each selected member who has no calls in the period.
func (r *Report) listUsers() []Group {
	users := r.listSectionIfNamed("user")
	for _, user := range slices.Sorted(maps.Keys(r.dataUntil)) {
		if !slices.ContainsFunc(users, func(group Group) bool { return group.Key == user }) {
			users = append(users, Group{Section: "user", Key: user})
		}
	}
	return users
}

// findGroup returns a group, which is empty if there was no such spend.
func (s *Spend) findGroup(section, key string) Group {
	for _, group := range s.groups {
		if group.Section == section && group.Key == key {
			return group
		}
	}
	return Group{Section: section, Key: key}
}

func (s *Spend) listSection(section string) []Group {
	return slices.DeleteFunc(slices.Clone(s.groups), func(group Group) bool { return group.Section != section })
}

// listSectionIfNamed is listSection, but returns nil if no group has a name.
func (s *Spend) listSectionIfNamed(section string) []Group {
	if groups := s.listSection(section); slices.ContainsFunc(groups, func(group Group) bool { return group.Key != "" }) {
		return groups
	}
	return nil
}

func (s *Spend) listGroups() []Group {
	totals := []Group{s.Total}
	if s.Previous != nil {
		totals = append(totals, *s.Previous)
	}
	return slices.Concat(totals, s.Days, s.Trend, s.Sources, s.Models, s.Projects, s.Users, s.CostCenters, s.Scopes, s.MissingReasons)
}

// findLargestChange returns the group of a section that changed most in the direction of the total.
// It includes the groups that only the previous period had. One group alone explains nothing, and is not returned.
func (s *Spend) findLargestChange(section string) (Group, bool) {
	candidates := slices.Concat(s.listSection(section), s.listSection("previous "+section))
	if candidates = slices.DeleteFunc(candidates, func(group Group) bool { return group.ChangeUSD == nil }); len(candidates) < 2 {
		return Group{}, false
	}
	compareChanges := func(a, b Group) int { return cmp.Compare(*a.ChangeUSD, *b.ChangeUSD) }
	if *s.Total.ChangeUSD < 0 {
		return slices.MinFunc(candidates, compareChanges), true
	}
	return slices.MaxFunc(candidates, compareChanges), true
}
