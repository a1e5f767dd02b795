package cli

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/calendar"
)

var durationPattern = regexp.MustCompile(`^([0-9]{1,5}) ?([hdw])$`)

// ParseSince returns the inclusive lower bound for the value of --since, or the zero time if text is empty.
func ParseSince(text string, now time.Time) (time.Time, error) {
	start, _, err := parseInterval("since", text, now)
	return start, err
}

// ParseUntil returns the exclusive upper bound for the value of --until, or the zero time if text is empty.
// The day, week or month that text names is before the bound.
func ParseUntil(text string, now time.Time) (time.Time, error) {
	_, end, err := parseInterval("until", text, now)
	return end, err
}

// parseInterval returns the interval that text names in now's time zone. For a timestamp or a duration, start equals end.
func parseInterval(flagName, text string, now time.Time) (start, end time.Time, err error) {
	if text == "" {
		return start, end, nil
	}
	normalized, zone := strings.ToLower(strings.TrimSpace(text)), now.Location()
	if startDate, endDate, ok := calendar.ParsePeriod(normalized, calendar.NewDate(now)); ok {
		return startDate.Start(zone), endDate.Start(zone), nil
	}
	if timestamp, err := time.Parse(time.RFC3339, strings.ToUpper(normalized)); err == nil {
		return timestamp.In(zone), timestamp.In(zone), nil
	}
	match := durationPattern.FindStringSubmatch(normalized)
	if match == nil {
		return start, end, NewUsageError("--%s is %q: expected a date such as %s, a month such as %s, today, yesterday, or a duration such as 12h, 7d or 1w",
			flagName, text, calendar.NewDate(now), now.Format("2006-01"))
	}
	count, _ := strconv.Atoi(match[1])
	switch match[2] {
	case "h":
		start = now.Add(-time.Duration(count) * time.Hour)
	case "d":
		start = now.AddDate(0, 0, -count)
	default:
		start = now.AddDate(0, 0, -7*count)
	}
	return start, start, nil
}
