//go:build unix

package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	failedCell = "**failed**"
	emptyCell  = "–"
)

// table is a Markdown table whose first row is the header.
type table [][]string

func (t *table) addRow(cells ...string) { *t = append(*t, cells) }

func (t *table) addComparison(title string, ours, peer *job) {
	t.addRow(title, ours.String(), peer.String(), formatSpeedRatio(ours, peer))
}

func (t table) print(title string) {
	widths := make([]int, len(t[0]))
	for _, row := range t {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell), 3)
		}
	}
	fmt.Printf("\n## %s\n\n", title)
	for rowIndex, row := range t {
		separator := "|"
		for i, cell := range row {
			fmt.Printf("| %-*s ", widths[i], cell)
			separator += strings.Repeat("-", widths[i]+2) + "|"
		}
		fmt.Println("|")
		if rowIndex == 0 {
			fmt.Println(separator)
		}
	}
}

// formatSpeedRatio returns a ratio that exceeds 1 if ours is faster than peer.
func formatSpeedRatio(ours, peer *job) string {
	ratio := peer.getSeconds() / ours.getSeconds()
	if math.IsNaN(ratio) {
		return failedCell
	}
	return fmt.Sprintf("%.2fx", ratio)
}

func formatDuration(duration time.Duration) string {
	if duration < time.Second {
		return fmt.Sprintf("%d ms", duration.Milliseconds())
	}
	return fmt.Sprintf("%.2f s", duration.Seconds())
}

func formatBytes(sizeBytes int64) string {
	if sizeBytes < 1e9 {
		return fmt.Sprintf("%.1f MB", float64(sizeBytes)/1e6)
	}
	return fmt.Sprintf("%.2f GB", float64(sizeBytes)/1e9)
}

func formatCount(count int64) string {
	if count < 1000 {
		return strconv.FormatInt(count, 10)
	}
	return fmt.Sprintf("%s,%03d", formatCount(count/1000), count%1000)
}
