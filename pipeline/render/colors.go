package render

import (
	"hash/crc32"
	"slices"
)

// Color is a CSS color.
type Color string

// Gray is the color of a series that combines several small ones.
const Gray Color = "#868e99"

// MaxSeries is the largest number of series in a chart.
const MaxSeries = 6

var palette = []Color{"#3b82d6", "#d4731c", "#2a9d74", "#a367cf", "#d6557a", "#a08a0e", "#1899ab", "#9c6b4e", "#6f9a1f"}

func (c Chart) listColors() []Color {
	if c.Colors != nil {
		return c.Colors
	}
	return append(palette[:MaxSeries-1:MaxSeries-1], Gray)
}

// AssignColors returns a distinct color for each of names that is the same in later charts. history lists every name
// that has been in use, the oldest first. A name's color follows from its hash, unless an older name has that color.
func AssignColors(names, history []string) []Color {
	owners := make([]string, len(palette))
	isUsed := make([]bool, len(palette))
	for _, name := range history {
		if !slices.Contains(isUsed, false) { // reuse the colors of the names that are not in this chart
			for i, owner := range owners {
				isUsed[i] = slices.Contains(names, owner)
			}
		}
		index := int(crc32.ChecksumIEEE([]byte(name)) % uint32(len(palette)))
		for isUsed[index] {
			index = (index + 1) % len(palette)
		}
		owners[index], isUsed[index] = name, true
	}
	colors := make([]Color, len(names))
	for i, name := range names {
		colors[i] = Gray
		if index := slices.Index(owners, name); index >= 0 && isUsed[index] {
			colors[i] = palette[index]
		}
	}
	return colors
}
