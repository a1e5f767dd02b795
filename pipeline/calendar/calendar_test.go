package calendar_test

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/tokenlake/tokenlake/pipeline/calendar"
)

func TestStartOfDay(t *testing.T) {
	for _, test := range []struct{ zone, day, expected string }{
		{"Europe/Berlin", "2026-10-26", "2026-10-25T23:00:00Z"},
		{"Asia/Kathmandu", "2027-01-01", "2026-12-31T18:15:00Z"},
		{"America/Santiago", "2026-09-06", "2026-09-06T04:00:00Z"}, // midnight is skipped
		{"America/Havana", "2026-11-01", "2026-11-01T04:00:00Z"},   // midnight comes twice
	} {
		zone, err := time.LoadLocation(test.zone)
		if err != nil {
			t.Fatal(err)
		}
		day, _ := calendar.ParseDate(test.day)
		if actual := day.Start(zone).UTC().Format(time.RFC3339); actual != test.expected {
			t.Errorf("%s begins in %s at %s, expected %s", test.day, test.zone, actual, test.expected)
		}
	}
}

func TestParseWeek(t *testing.T) {
	for text, expected := range map[string]string{
		"2026-W53": "2026-12-28", "2027-w1": "2027-01-04", "2026W01": "2025-12-29", "2027-W53": "", "2026-W00": "", "52": "",
	} {
		if monday, ok := calendar.ParseWeek(text); ok != (expected != "") || ok && monday.String() != expected {
			t.Errorf("%s: actual %s, %v; expected %q", text, monday, ok, expected)
		}
	}
}
