package render

import (
	"math"
	"slices"
	"strings"
)

// barEighths are the characters of a bar, from one eighth full to full.
const barEighths = "▏▎▍▌▋▊▉█"

// FormatBar returns a text bar for value, scaled so that largest is width characters long.
func FormatBar(value, largest float64, width int) string {
	if !(value > 0 && largest > 0) {
		return ""
	}
	eighths := max(1, int(math.Round(min(value/largest, 1)*float64(width)*8)))
	return strings.Repeat("█", (eighths-1)/8) + string([]rune(barEighths)[(eighths-1)%8])
}

// measureBar returns the length of bar, in characters.
func measureBar(bar string) (length float64) {
	for _, r := range bar {
		length += float64(slices.Index([]rune(barEighths), r)+1) / 8
	}
	return length
}

// isBars reports whether cells contain only bars.
func isBars(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.Trim(cell, barEighths) != "" })
}

// FormatSparkline returns one character per share, each from 0 to 1. It returns "" for fewer than two shares.
func FormatSparkline(shares []float64) string {
	if len(shares) < 2 {
		return ""
	}
	levels, line := []rune("▁▂▃▄▅▆▇█"), make([]rune, len(shares))
	for i, share := range shares {
		line[i] = levels[int(math.Round(min(max(share, 0), 1)*float64(len(levels)-1)))]
	}
	return string(line)
}
