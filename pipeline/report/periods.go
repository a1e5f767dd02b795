package report

import (
	"slices"

	"github.com/tokenlake/tokenlake/pipeline/calendar"
)

// PeriodKind is a length of period in the views that use the macro expand_periods.
type PeriodKind struct {
	Name   string // the value of period_kind
	Key    string // in JSON, and the name of the flag
	Title  string
	Header string
}

// The kinds of period.
var (
	Daily   = PeriodKind{"day", "daily", "Daily", "Day"}
	Weekly  = PeriodKind{"week", "weekly", "Weekly", "Week of"}
	Monthly = PeriodKind{"month", "monthly", "Monthly", "Month"}

	PeriodKinds = []PeriodKind{Daily, Weekly, Monthly}
)

// PeriodsOrDefault returns kinds, or only defaultKind if kinds is empty.
func PeriodsOrDefault(kinds []PeriodKind, defaultKind PeriodKind) []PeriodKind {
	if len(kinds) == 0 {
		return []PeriodKind{defaultKind}
	}
	return kinds
}

// ListPeriodNames returns the values of period_kind for kinds, or that of weeks if kinds is empty.
func ListPeriodNames(kinds []PeriodKind) []string {
	return MapRows(PeriodsOrDefault(kinds, Weekly), func(kind PeriodKind) string { return kind.Name })
}

// PeriodRow is embedded by the rows of those views.
type PeriodRow struct {
	Kind  string        `json:"period_kind"`
	Start calendar.Date `json:"period_start"`
	Label string        `json:"label"`
}

func (p PeriodRow) getKind() string { return p.Kind }

// FilterByKind returns the rows whose period_kind is kind.
func FilterByKind[T interface{ getKind() string }](rows []T, kind string) []T {
	return slices.DeleteFunc(slices.Clone(rows), func(row T) bool { return row.getKind() != kind })
}

// FindByKind returns the row of a kind that has one row at most, such as the total.
func FindByKind[T interface{ getKind() string }](rows []T, kind string) (row T, found bool) {
	if rows = FilterByKind(rows, kind); len(rows) == 0 {
		return row, false
	}
	return rows[0], true
}
