package report

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/calendar"
	"github.com/tokenlake/tokenlake/pipeline/render"
)

// BarWidth is the width in characters of the longest bar in a table.
const BarWidth = 24

const (
	// ListPriceNote follows the amounts of a report.
	ListPriceNote render.Markdown = "Dollars are list-price value, not a subscription bill."
	// NoDataMessage is the text of a report whose filters select nothing.
	NoDataMessage render.Markdown = "No calls match. Run `ingest` to fill the lake, or widen the filters."
)

// FormatDateTime formats t to the minute.
func FormatDateTime(t time.Time) string { return t.Format("2006-01-02 15:04") }

// FormatDate formats the date of t.
func FormatDate(t time.Time) string { return t.Format(time.DateOnly) }

// FormatMinutes formats a duration in its two largest units, as in "3 h 05 min" and "2 d 4 h".
func FormatMinutes(minutes float64) string {
	hours := int(minutes) / 60
	if hours >= 24 {
		return fmt.Sprintf("%d d %d h", hours/24, hours%24)
	}
	return fmt.Sprintf("%d h %02d min", hours, int(minutes)%60)
}

// FormatText returns text unchanged, for functions that take a formatter.
func FormatText(text string) string { return text }

// FormatName returns name, or a placeholder if it is empty.
func FormatName(name string) string { return cmp.Or(name, "(none)") }

// Capitalize returns a nonempty ASCII word with an upper-case first letter.
func Capitalize(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

// FormatWeek returns an ISO week with the date of its Monday. It formats other labels as names.
func FormatWeek(label string) string {
	if monday, ok := calendar.ParseWeek(label); ok {
		return label + monday.Format(" (2 Jan)")
	}
	return FormatName(label)
}

// FormatTruncationNote returns a note that a table lists only listedCount of totalCount rows, if so. totalText names all the rows.
func FormatTruncationNote[N int | int64](listedCount int, totalCount N, totalText string) render.Markdown {
	return IncludeIf(N(listedCount) < totalCount, render.Textf("These are %d of %s; `--top 0` lists all.", listedCount, totalText))
}

// IncludeIf returns text if condition is true, and otherwise "", which a paragraph omits.
func IncludeIf(condition bool, text render.Markdown) render.Markdown {
	if condition {
		return text
	}
	return ""
}
