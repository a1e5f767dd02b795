package spreadsheet

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
)

var (
	// A comma before three digits can be a decimal separator or a thousands separator.
	ambiguousCommaPattern = regexp.MustCompile(`^[1-9][0-9]{0,2},[0-9]{3}$`)
	groupedDigitsPattern  = regexp.MustCompile(`^[0-9]{1,3}([,.'_ \x{a0}\x{202f}][0-9]{3})+$`)
)

// ParseDecimal parses a finite number with a decimal point or a decimal comma. It rejects an ambiguous one, such as 1,250.
func ParseDecimal(text string) (float64, bool) {
	value, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	return value, err == nil && math.Abs(value) <= math.MaxFloat64 && !ambiguousCommaPattern.MatchString(text)
}

// ParseCount parses an integer, in which any separator is a thousands separator.
func ParseCount(text string) (float64, bool) {
	if groupedDigitsPattern.MatchString(text) {
		text = strings.Join(strings.FieldsFunc(text, func(c rune) bool { return !unicode.IsDigit(c) }), "")
	}
	return ParseDecimal(text)
}

var timeLayouts = []string{
	"2006-1-2", "2006/1/2", "2006.1.2", "20060102", time.RFC3339, time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04",
	"2.1.2006", "2 Jan 2006", "2-Jan-2006", "2-Jan-06", "2 January 2006", "Jan 2, 2006", "January 2, 2006",
}

// ParseTime parses a date or a time, which is in UTC unless it has a zone. It rejects an ambiguous date, such as 01/02/2026.
func ParseTime(text string) (time.Time, bool) {
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, text); err == nil && t.Year() > 1970 {
			return t.UTC(), true
		}
	}
	dayFirst, _ := time.Parse("2/1/2006", text)
	monthFirst, _ := time.Parse("1/2/2006", text)
	t := cmp.Or(dayFirst, monthFirst)
	return t, t.Year() > 1970 && (monthFirst.IsZero() || t.Equal(monthFirst))
}
