package render

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Unknown is the table cell of a null value.
const Unknown = "-"

// FormatOptional returns format(*value), or Unknown if value is nil.
func FormatOptional[T any](value *T, format func(T) string) string {
	if value == nil {
		return Unknown
	}
	return format(*value)
}

// minUSD is the smallest amount that is not a rounding error.
const minUSD = 5e-9

// FormatUSD formats an amount to the cent, or with two significant digits if it is below a cent.
func FormatUSD(amount float64) string {
	sign, size := "", math.Abs(amount)
	if size < minUSD {
		return "$0.00"
	}
	if amount < 0 {
		sign = "-"
	}
	if size < 0.00995 {
		digits := strconv.FormatFloat(size, 'f', 1-int(math.Floor(math.Log10(size))), 64)
		return sign + "$" + strings.TrimRight(digits, "0")
	}
	cents := int64(math.Round(size * 100))
	return fmt.Sprintf("%s$%s.%02d", sign, FormatCount(cents/100), cents%100)
}

// FormatSignedUSD formats a change or a net amount in dollars, with a plus sign if it is positive.
func FormatSignedUSD(amount float64) string {
	if text := FormatUSD(amount); amount < 0 || text == "$0.00" {
		return text
	}
	return "+" + FormatUSD(amount)
}

// FormatCount formats an integer with thousands separators.
func FormatCount[T int | int64](n T) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// FormatPlural formats a count and its noun, as in "1 call" and "1,200 calls".
func FormatPlural[T int | int64](n T, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return FormatCount(n) + " " + noun + "s"
}

// FormatTokens abbreviates a count, as in 950, 1.2K and 3.4M.
func FormatTokens(n int64) string { return formatScaled(n, "", "K", "M", "B", "T") }

// FormatBytes abbreviates a size, as in 950 B and 1.2 MB.
func FormatBytes(n int64) string { return formatScaled(n, " B", " kB", " MB", " GB", " TB") }

func formatScaled(n int64, units ...string) string {
	value, unit := float64(n), 0
	for math.Abs(value) >= 999.95 && unit < len(units)-1 {
		value, unit = value/1000, unit+1
	}
	return strconv.FormatFloat(value, 'f', min(unit, 1), 64) + units[unit]
}

// FormatPercent formats a value of 0 to 100. It never rounds to 0% or to 100%.
func FormatPercent(pct float64) string {
	switch {
	case pct == 0 || pct == 100:
		return fmt.Sprintf("%.0f%%", pct)
	case pct > 0 && pct < 0.05:
		return "<0.1%"
	case pct >= 99.95 && pct < 100:
		return "99.9%"
	default:
		return fmt.Sprintf("%.1f%%", pct)
	}
}
