package render

import (
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
)

func TestHTMLKeepsHostileTextAsText(t *testing.T) {
	const hostile = "</title></svg><script>alert(1)</script><img src=x onerror=y> ![a](//b) <http://c> &amp; *d* | `e`"
	var d Document
	d.Title(hostile)
	d.Textf("%s", hostile)
	d.Bullets(Textf("%s", hostile))
	d.Code(hostile)
	d.Chart(Chart{Title: hostile, Series: []string{"one"}, Groups: []Group{{Label: hostile, Stacks: []Stack{{USD: []float64{1}}}}}})
	Table(&d, []string{hostile}, NewTextColumn(hostile, func(cell string) string { return cell }))
	var page strings.Builder
	if err := d.WriteHTML(&page); err != nil {
		t.Fatal(err)
	}

	allowed := strings.Fields("html head meta title style body h1 p ul li pre code div svg text rect path table thead tbody tr th td")
	decoder := xml.NewDecoder(strings.NewReader(page.String()))
	decoder.Strict, decoder.AutoClose = false, xml.HTMLAutoClose
	textCount := 0
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		if element, ok := token.(xml.StartElement); ok && !slices.Contains(allowed, element.Name.Local) {
			t.Errorf("the page has the element %s", element.Name.Local)
		} else if text, ok := token.(xml.CharData); ok && strings.TrimSpace(string(text)) == hostile {
			textCount++
		}
	}
	// The title and the chart's title each occur twice.
	if expected := 10; textCount != expected {
		t.Errorf("the text is shown unchanged %d times, expected %d:\n%s", textCount, expected, &page)
	}
}

func TestNamesKeepDistinctColorsAsHistoryGrows(t *testing.T) {
	history := strings.Fields("a b c d e f g h i j k l m n")
	previous := map[string]Color{}
	for length := 3; length <= len(history); length++ {
		names := history[length-3 : length]
		colors := AssignColors(names, history[:length])
		if len(slices.Compact(slices.Sorted(slices.Values(colors)))) != len(names) || slices.Contains(colors, Gray) {
			t.Errorf("%v have the colors %v, expected distinct ones", names, colors)
		}
		for i, name := range names {
			if color, isKnown := previous[name]; isKnown && color != colors[i] && length <= len(palette) {
				t.Errorf("%s changed from %s to %s", name, color, colors[i])
			}
			previous[name] = colors[i]
		}
	}
}
