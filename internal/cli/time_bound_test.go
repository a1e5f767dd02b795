package cli_test

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/tokenlake/tokenlake/internal/cli"
)

func TestParseSinceAndUntil(t *testing.T) {
	zone, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	now := time.Date(2027, time.March, 29, 0, 30, 0, 0, zone) // the day after clocks moved forward
	for text, expected := range map[string][2]string{
		"yesterday":            {"2027-03-28T00:00:00+01:00", "2027-03-29T00:00:00+02:00"},
		" Today ":              {"2027-03-29T00:00:00+02:00", "2027-03-30T00:00:00+02:00"},
		"2027-01":              {"2027-01-01T00:00:00+01:00", "2027-02-01T00:00:00+01:00"},
		"2026/12":              {"2026-12-01T00:00:00+01:00", "2027-01-01T00:00:00+01:00"},
		"2026-W53":             {"2026-12-28T00:00:00+01:00", "2027-01-04T00:00:00+01:00"},
		"2027-1-5":             {"2027-01-05T00:00:00+01:00", "2027-01-06T00:00:00+01:00"},
		"1W":                   {"2027-03-22T00:30:00+01:00", "2027-03-22T00:30:00+01:00"},
		"7d":                   {"2027-03-22T00:30:00+01:00", "2027-03-22T00:30:00+01:00"},
		"24h":                  {"2027-03-27T23:30:00+01:00", "2027-03-27T23:30:00+01:00"},
		"2027-01-05T10:00:00Z": {"2027-01-05T11:00:00+01:00", "2027-01-05T11:00:00+01:00"},
	} {
		since, sinceErr := cli.ParseSince(text, now)
		until, untilErr := cli.ParseUntil(text, now)
		if actual := [2]string{since.Format(time.RFC3339), until.Format(time.RFC3339)}; actual != expected {
			t.Errorf("%q: actual %v (%v, %v), expected %v", text, actual, sinceErr, untilErr, expected)
		}
	}
	for _, text := range []string{"1m", "01/02/2026", "2027-13", "2027", "-1w", " "} {
		if since, err := cli.ParseSince(text, now); err == nil {
			t.Errorf("%q: actual %v, expected an error", text, since)
		}
	}
}
