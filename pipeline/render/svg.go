package render

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A chart has no background, and every color is readable on both light and dark pages.
const foregroundColor = "#737b86"

// chartMarker is an attribute of every chart's root element.
const chartMarker = `data-generator="tokenlake"`

// Sizes in pixels.
const (
	chartWidth     = 760.0
	plotHeight     = 200.0
	lineHeight     = 20.0
	characterWidth = 7.4 // above the average, because the viewer's font is unknown
	maxBarWidth    = 64.0
)

const maxLegendWidth = 40 // in characters

type canvas struct {
	bytes.Buffer
	colors             []Color // by series
	zero, pixelsPerUSD float64 // the y coordinate of $0, and pixels per dollar
}

func (c Chart) renderSVG() []byte {
	body := canvas{colors: c.listColors()}
	body.drawText(0, 16, `font-size="15" font-weight="600"`, c.Title)
	top := body.drawLegend(c.Series, 2*lineHeight) + 1.5*lineHeight
	low, high := c.computeExtent()
	left := body.drawAxis(low, high, top)
	labels := top + plotHeight + lineHeight
	if low < 0 {
		labels += lineHeight // a bar's label is drawn below it
	}
	slot := (chartWidth - left) / float64(len(c.Groups))
	for i, group := range c.Groups {
		middle := left + slot*(float64(i)+0.5)
		pitch := min(0.8*slot/float64(len(group.Stacks)), maxBarWidth+8)
		for j, stack := range group.Stacks {
			body.drawStack(stack, middle+pitch*(float64(j)-float64(len(group.Stacks)-1)/2), pitch-8)
		}
		body.drawText(middle, labels, `text-anchor="middle" font-weight="600"`, group.Label)
		body.drawText(middle, labels+16, `text-anchor="middle" font-size="12"`, group.Note)
	}
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%.0f" viewBox="0 0 %.0[1]f %.0[2]f" role="img" `+chartMarker+
		` font-family="system-ui, Helvetica, Arial, sans-serif" font-size="13" fill="%s">`+"\n<title>%s</title>\n%s</svg>\n",
		chartWidth, labels+24, foregroundColor, escapeXML(c.Title), body.Bytes())
}

// IsChart reports whether file is a chart that this package drew.
func IsChart(file []byte) bool { return bytes.Contains(file, []byte(chartMarker)) }

// drawLegend returns the height of its last line.
func (c *canvas) drawLegend(series []string, y float64) float64 {
	var x float64
	for i, name := range series {
		name = truncateMiddle(Printable(name), maxLegendWidth)
		width := 16 + characterWidth*float64(widths.StringWidth(name))
		if x+width > chartWidth {
			x, y = 0, y+lineHeight
		}
		c.drawRect(x, y-10, 11, 11, c.colors[i])
		c.drawText(x+16, y, "", name)
		x += width + 18
	}
	return y
}

// drawAxis sets the scale, draws a line at each round amount, and returns where the plot begins.
func (c *canvas) drawAxis(low, high, top float64) (left float64) {
	step := roundUpStep((high - low) / 5)
	first, last := math.Floor(low/step), math.Ceil(high/step)
	c.pixelsPerUSD = plotHeight / ((last - first) * step)
	c.zero = top + last*step*c.pixelsPerUSD
	var labels []string
	for n := first; n <= last; n++ {
		label := FormatUSD(n * step)
		if step >= 1 {
			label = strings.TrimSuffix(label, ".00")
		}
		labels, left = append(labels, label), max(left, characterWidth*float64(len(label))+10)
	}
	for i, label := range labels {
		n, opacity := first+float64(i), 0.16
		if n == 0 {
			opacity = 0.8
		}
		y := c.computeY(n * step)
		fmt.Fprintf(c, `<path d="M%s %sH%.0f" stroke="%s" stroke-opacity="%g"/>`+"\n", formatPixels(left), formatPixels(y), chartWidth, foregroundColor, opacity)
		c.drawText(left-8, y+4, `text-anchor="end" font-size="12"`, label)
	}
	return left
}

// roundUpStep rounds up to 1, 2 or 5 times a power of ten.
func roundUpStep(minimum float64) float64 {
	power := math.Pow10(int(math.Floor(math.Log10(minimum))))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= minimum {
			return factor * power
		}
	}
	return 10 * power
}

func (c *canvas) computeY(amount float64) float64 { return c.zero - amount*c.pixelsPerUSD }

func (c *canvas) drawStack(s Stack, middle, width float64) {
	var low, high float64
	for i, amount := range s.USD {
		if amount > 0 {
			high += amount
			c.drawRect(middle-width/2, c.computeY(high), width, amount*c.pixelsPerUSD, c.colors[i])
		} else if amount < 0 {
			c.drawRect(middle-width/2, c.computeY(low), width, -amount*c.pixelsPerUSD, c.colors[i])
			low += amount
		}
	}
	y := c.computeY(high) - 6
	if high == 0 && low < 0 {
		y = c.computeY(low) + 15
	}
	// Set smaller where a large amount would run into its neighbor.
	size := min(12, 13*(width+16)/(characterWidth*float64(len(s.Label))))
	c.drawText(middle, y, `text-anchor="middle" font-weight="600" font-size="`+formatPixels(size)+`"`, s.Label)
}

func (c *canvas) drawRect(x, y, width, height float64, color Color) {
	fmt.Fprintf(c, `<rect x="%s" y="%s" width="%s" height="%s" fill="%s"/>`+"\n", formatPixels(x), formatPixels(y), formatPixels(width), formatPixels(height), color)
}

func (c *canvas) drawText(x, y float64, attributes, text string) {
	if text != "" {
		fmt.Fprintf(c, "<text %s>%s</text>\n", strings.TrimSpace(`x="`+formatPixels(x)+`" y="`+formatPixels(y)+`" `+attributes), escapeXML(text))
	}
}

func formatPixels(size float64) string {
	return strconv.FormatFloat(math.Round(size*10)/10, 'f', -1, 64)
}

func escapeXML(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(Printable(text))) // a Builder never fails
	return out.String()
}
