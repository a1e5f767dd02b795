package periodic

import (
	"context"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/calendar"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

// Unit is the length of a report's period. Each period is identified by its first day.
type Unit struct {
	name        string
	truncate    func(calendar.Date) calendar.Date
	add         func(start calendar.Date, count int) calendar.Date
	formatKey   func(start calendar.Date) string // as the SQL macro format_period does
	formatTitle func(start, end calendar.Date) string
	formatTick  func(start calendar.Date) (label, note string)
}

// The units of the weekly and the monthly report.
var (
	Week = Unit{
		name: "week", truncate: calendar.Date.Monday, formatKey: calendar.Date.ISOWeek,
		add: func(start calendar.Date, count int) calendar.Date { return start.AddDays(7 * count) },
		formatTitle: func(start, end calendar.Date) string {
			return "week " + start.ISOWeek() + ": " + start.Format("2 Jan") + " to " + end.Format("2 Jan 2006")
		},
		formatTick: func(start calendar.Date) (string, string) {
			return start.ISOWeek()[len("2006-"):], start.Format("2 Jan")
		},
	}
	Month = Unit{
		name: "month", truncate: calendar.Date.FirstOfMonth, add: calendar.Date.AddMonths,
		formatKey:   func(start calendar.Date) string { return start.Format("2006-01") },
		formatTitle: func(start, _ calendar.Date) string { return start.Format("January 2006") },
		formatTick:  func(start calendar.Date) (string, string) { return start.Format("Jan"), start.Format("2006") },
	}
)

// newPeriod returns count units, of which the first is offset units after start.
func (u Unit) newPeriod(start calendar.Date, offset, count int, zone *time.Location) warehouse.Period {
	return warehouse.Period{Since: u.add(start, offset).Start(zone), Until: u.add(start, offset+count).Start(zone)}
}

// findStart returns the first day of the period that name identifies; see Options.Period.
func (u Unit) findStart(ctx context.Context, session *warehouse.Session, name string) (calendar.Date, error) {
	today := calendar.NewDate(session.Now)
	current := u.truncate(today)
	switch name {
	case "this":
		return current, nil
	case "last":
		return u.add(current, -1), nil
	case "":
		return u.findNewestStart(ctx, session, current)
	}
	if start, end, ok := calendar.ParsePeriod(name, today); ok && !u.add(u.truncate(start), 1).Before(end) {
		return u.truncate(start), nil
	}
	return calendar.Date{}, report.NewOptionError("there is no %[1]s %[2]q: give last, this, a %[1]s such as %[3]s, or a date", u.name, name, u.formatKey(current))
}

type instantRow struct {
	At time.Time `db:"at"`
}

// findNewestStart returns the newest period with data. It ignores data after the current period, which a wrong
// clock produces, unless there is no other.
func (u Unit) findNewestStart(ctx context.Context, session *warehouse.Session, current calendar.Date) (calendar.Date, error) {
	recent := u.newPeriod(current, -2, 3, session.Zone)
	// The first search usually succeeds, without reading the older partitions.
	for _, period := range []warehouse.Period{recent, {Until: recent.Until}, {}} {
		restricted := session.WithPeriod(period).WithScope(func(scope *warehouse.Scope) { scope.ReadFrom = period.Since })
		newest, err := warehouse.QueryRow[instantRow](ctx, restricted, "periodic/newest_activity", nil)
		if err != nil {
			return calendar.Date{}, err
		}
		if !newest.At.IsZero() {
			return u.truncate(calendar.NewDate(newest.At)), nil
		}
	}
	return current, nil
}
