package render

import (
	"encoding/xml"
	"math"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

type svgImage struct {
	Height float64  `xml:"height,attr"`
	Texts  []string `xml:"text"`
	Rects  []struct {
		Y      float64 `xml:"y,attr"`
		Height float64 `xml:"height,attr"`
	} `xml:"rect"`
	Others []struct{ XMLName xml.Name } `xml:",any"`
}

func parseRenderedSVG(t rapid.TB, c Chart) (p svgImage) {
	if err := xml.Unmarshal(c.renderSVG(), &p); err != nil {
		t.Fatalf("%v in\n%s", err, c.renderSVG())
	}
	return p
}

func newSingleBarChart(usd ...float64) Chart {
	return Chart{Name: "days", Title: "Cost", Groups: []Group{{Stacks: []Stack{{USD: usd}}}}}
}

func TestChartEscapesText(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"</text>", "<script>", "&amp;", "]]>", `"`, "\x00", "\x1b", "\xff", "\uFFFE", "\u202e", "漢", "%s"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 1, 12).Draw(t, "text"), "")
		p := parseRenderedSVG(t, Chart{Title: text, Series: []string{text}, Groups: []Group{{text, text, []Stack{{text, []float64{1}}}}}})
		if expected := strings.ReplaceAll(Printable(text), "\uFFFE", "\uFFFD"); p.Texts[0] != expected {
			t.Fatalf("the title is %q, expected %q", p.Texts[0], expected)
		}
		for _, other := range p.Others {
			if name := other.XMLName.Local; name != "title" && name != "path" {
				t.Fatalf("the text created the element <%s>", name)
			}
		}
	})
}

func TestBarsAreProportionalAndWithinBounds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		unit := math.Pow10(rapid.IntRange(-7, 9).Draw(t, "power")) * rapid.Float64Range(1, 10).Draw(t, "unit")
		p := parseRenderedSVG(t, newSingleBarChart(unit, 2*unit*rapid.SampledFrom([]float64{1, -1}).Draw(t, "sign")))
		if math.Abs(2*p.Rects[0].Height-p.Rects[1].Height) > 0.2 || p.Rects[1].Height < plotHeight/3 {
			t.Fatalf("bars of 1 and 2 are %v", p.Rects)
		}
		for _, rect := range p.Rects {
			if rect.Y < 0 || rect.Y+rect.Height > p.Height {
				t.Fatalf("%v is outside an image of height %v", rect, p.Height)
			}
		}
	})
}

func TestChartLinkEscapesFileName(t *testing.T) {
	for _, name := range []string{"week", "my week (1)", "javascript:x", "a#b?c&copy;", "100%+", "<b>\"[週]", "line\nbreak", "v1.2", ""} {
		var d Document
		d.Chart(newSingleBarChart(1))
		files := d.LinkCharts(name + ".MD")
		target := strings.TrimSuffix(strings.TrimPrefix(renderToString(&d), "![Cost]("), ")\n")
		link, err := url.Parse(target)
		if err != nil || link.Path != name+"-days.svg" || files[0].Path != link.Path || strings.ContainsAny(target, " ()<>&\"\n") {
			t.Errorf("%q: link %q to %q: %v", name, target, files[0].Path, err)
		}
	}
}

func TestEmptyChartIsOmitted(t *testing.T) {
	var d Document
	d.Chart(newSingleBarChart(0, 1e-12))
	d.Chart(Chart{})
	if files := d.LinkCharts("week.md"); len(files) > 0 || renderToString(&d) != "" {
		t.Errorf("files %v, page %q", files, renderToString(&d))
	}
}

// WCAG 2 requires a contrast ratio of 3 for graphics. No color reaches its 4.5 for text on both backgrounds.
func TestColorContrastOnLightAndDarkBackgrounds(t *testing.T) {
	luminance := func(color string) float64 {
		sum := 0.05
		for i, weight := range []float64{0.2126, 0.7152, 0.0722} {
			level, _ := strconv.ParseUint(color[1+2*i:3+2*i], 16, 8)
			sum += weight * math.Pow((float64(level)/255+0.055)/1.055, 2.4)
		}
		return sum
	}
	contrast := func(color string) float64 {
		return min(luminance("#ffffff")/luminance(color), luminance(color)/luminance("#0d1117"))
	}
	if contrast(foregroundColor) < 4.2 {
		t.Errorf("text has a contrast of %.2f", contrast(foregroundColor))
	}
	for _, color := range palette {
		if contrast(string(color)) < 3 {
			t.Errorf("%s has a contrast of %.2f", color, contrast(string(color)))
		}
	}
}

func renderToString(d *Document) string {
	var out strings.Builder
	_ = d.WriteMarkdown(&out) // a Builder never fails
	return out.String()
}
