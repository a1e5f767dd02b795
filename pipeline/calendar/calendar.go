// Package calendar provides calendar dates and weeks, which are not fixed durations of 24 or 168 hours.
package calendar

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"time"
)

// Date is a day in no particular zone. The zero Date is unknown.
type Date struct{ midnight time.Time } // in UTC

// NewDate returns the day of t in t's own zone.
func NewDate(t time.Time) Date {
	year, month, day := t.Date()
	return Date{time.Date(year, month, day, 0, 0, 0, 0, time.UTC)}
}

// Start returns the day's first instant in a zone.
func (d Date) Start(zone *time.Location) time.Time {
	// A daylight saving transition can skip or repeat midnight, so search for the boundary.
	const step = 15 * time.Minute
	year, month, day := d.midnight.Date()
	t := time.Date(year, month, day, 0, 0, 0, 0, zone)
	for NewDate(t).Before(d) {
		t = t.Add(step)
	}
	for NewDate(t.Add(-step)) == d {
		t = t.Add(-step)
	}
	return t
}

// AddDays returns the day n days later.
func (d Date) AddDays(n int) Date { return Date{d.midnight.AddDate(0, 0, n)} }

// AddMonths returns the same day n months later. Like time.Time.AddDate, it normalizes a day that the month lacks.
func (d Date) AddMonths(n int) Date { return Date{d.midnight.AddDate(0, n, 0)} }

// DaysSince returns the number of days from earlier to d.
func (d Date) DaysSince(earlier Date) int {
	return int((d.midnight.Unix() - earlier.midnight.Unix()) / (24 * 60 * 60))
}

// FirstOfMonth returns the first day of d's month.
func (d Date) FirstOfMonth() Date { return d.AddDays(1 - d.midnight.Day()) }

// Monday returns the first day of d's week.
func (d Date) Monday() Date { return d.AddDays(-(int(d.midnight.Weekday()) + 6) % 7) }

func (d Date) Before(other Date) bool      { return d.midnight.Before(other.midnight) }
func (d Date) IsZero() bool                { return d.midnight.IsZero() }
func (d Date) Format(layout string) string { return d.midnight.Format(layout) }

func (d Date) String() string {
	if d.IsZero() {
		return ""
	}
	return d.Format(time.DateOnly)
}

// ISOWeek returns d's ISO 8601 week, such as 2026-W53.
func (d Date) ISOWeek() string {
	year, week := d.midnight.ISOWeek()
	return fmt.Sprintf("%d-W%02d", year, week)
}

// MarshalJSON encodes d as "2026-12-31", and the zero Date as null.
func (d Date) MarshalJSON() ([]byte, error) {
	if d.IsZero() {
		return []byte("null"), nil
	}
	return json.Marshal(d.String())
}

// Scan implements sql.Scanner.
func (d *Date) Scan(value any) error {
	t, ok := value.(time.Time)
	if !ok && value != nil {
		return fmt.Errorf("%T is not a date", value)
	}
	*d = NewDate(t)
	return nil
}

// ParseDate parses a date in year, month, day order.
func ParseDate(text string) (Date, bool) {
	for _, layout := range []string{"2006-1-2", "2006/1/2", "20060102"} {
		if t, err := time.Parse(layout, text); err == nil {
			return Date{t}, true
		}
	}
	return Date{}, false
}

var isoWeekPattern = regexp.MustCompile(`^([0-9]{4})-?[Ww]([0-9]{1,2})$`)

// ParseWeek returns the Monday of a week such as 2026-W52.
func ParseWeek(text string) (Date, bool) {
	match := isoWeekPattern.FindStringSubmatch(text)
	if match == nil {
		return Date{}, false
	}
	year, _ := strconv.Atoi(match[1])
	week, _ := strconv.Atoi(match[2])
	// The 4th of January is always in week 1.
	monday := Date{time.Date(year, time.January, 4, 0, 0, 0, 0, time.UTC)}.Monday().AddDays(7 * (week - 1))
	return monday, monday.ISOWeek() == fmt.Sprintf("%d-W%02d", year, week)
}

// ParsePeriod parses "today", "yesterday", a date, an ISO week, or a month such as 2027-01.
// It returns the first day of the period and the first day after it.
func ParsePeriod(text string, today Date) (start, end Date, ok bool) {
	switch text {
	case "today":
		return today, today.AddDays(1), true
	case "yesterday":
		return today.AddDays(-1), today, true
	}
	if day, ok := ParseDate(text); ok {
		return day, day.AddDays(1), true
	}
	if monday, ok := ParseWeek(text); ok {
		return monday, monday.AddDays(7), true
	}
	for _, layout := range []string{"2006-1", "2006/1"} {
		if t, err := time.Parse(layout, text); err == nil {
			return Date{t}, Date{t.AddDate(0, 1, 0)}, true
		}
	}
	return Date{}, Date{}, false
}
