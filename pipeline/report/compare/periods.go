package compare

import (
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/calendar"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

// choosePeriods returns the two periods that names select, within the session's period and not after now.
func choosePeriods(session *warehouse.Session, names []string) (before, after warehouse.Period, err error) {
	today, filter := calendar.NewDate(session.Now), session.Scope().Period
	observed := filter.Intersect(warehouse.Period{Until: session.Now})
	newPeriod := func(start, end calendar.Date) warehouse.Period {
		return observed.Intersect(warehouse.Period{Since: start.Start(session.Zone), Until: end.Start(session.Zone)})
	}
	periods := make([]warehouse.Period, len(names))
	for i, name := range names {
		first, last, isRange := strings.Cut(name, "..")
		start, end, isValid := calendar.ParsePeriod(first, today)
		if isRange && isValid {
			_, end, isValid = calendar.ParsePeriod(last, today)
		}
		if !isValid || len(names) == 1 && isRange {
			return before, after, report.NewOptionError("cannot compare %q: give one date, or two periods such as 2026-12, 2026-W52 or 2026-12-01..2026-12-14", name)
		}
		periods[i] = newPeriod(start, end)
	}
	switch monday := today.Monday(); len(names) {
	case 0:
		before, after = newPeriod(monday.AddDays(-14), monday.AddDays(-7)), newPeriod(monday.AddDays(-7), monday)
	case 1:
		after = warehouse.Period{Since: periods[0].Since, Until: observed.Until}
		before = warehouse.Period{Since: filter.Since, Until: after.Since}
		if before.Since.IsZero() {
			before.Since = after.Since.Add(-after.Until.Sub(after.Since))
		}
	default:
		before, after = periods[0], periods[1]
	}
	switch {
	case !before.Since.Before(before.Until) || !after.Since.Before(after.Until):
		err = report.NewOptionError("one of the two periods is empty: it is in the future, or outside --since and --until")
	case before.Since.Before(after.Until) && after.Since.Before(before.Until):
		err = report.NewOptionError("the periods %s and %s overlap", names[0], names[1])
	}
	return before, after, err
}
