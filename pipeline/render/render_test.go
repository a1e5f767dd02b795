package render

import (
	"math"
	"strings"
	"testing"
)

func assertPairsEqual(t *testing.T, actualAndExpected ...[2]string) {
	t.Helper()
	for _, pair := range actualAndExpected {
		if pair[0] != pair[1] {
			t.Errorf("actual:\n%s\nexpected:\n%s", pair[0], pair[1])
		}
	}
}

func TestEscape(t *testing.T) {
	for text, expected := range map[string]string{
		"mcp__github__get_pr": "mcp__github__get_pr",
		"<0.1% & ~/x #1 a>b":  "<0.1% & ~/x #1 a>b",
		"_a_ *b* `c` ~~d~~":   "\\_a\\_ \\*b\\* \\`c\\` ~\\~d\\~\\~",
		"![x](y)|z":           `!\[x\](y)\|z`,
		"<img src=x>&lt;":     `\<img src=x>\&lt;`,
		`C:\dir`:              `C:\\dir`,
		"# a\n> b":            `\# a > b`,
		"\x1b[2J\u202e\u009b": "\uFFFD\\[2J\uFFFD\uFFFD",
	} {
		assertPairsEqual(t, [2]string{Escape(text), expected})
	}
	assertPairsEqual(t, [2]string{string(Textf("**%s** %s %d", "a*", Markdown("`b`"), 1)), "**a\\*** `b` 1"})
}

func TestNumbers(t *testing.T) {
	assertPairsEqual(t, [][2]string{
		{FormatUSD(0), "$0.00"}, {FormatUSD(-1e-12), "$0.00"}, {FormatUSD(0.00123), "$0.0012"}, {FormatUSD(0.001), "$0.001"}, {FormatUSD(0.00996), "$0.01"},
		{FormatUSD(999.999), "$1,000.00"}, {FormatUSD(-1234.5), "-$1,234.50"},
		{FormatSignedUSD(2), "+$2.00"}, {FormatSignedUSD(-2), "-$2.00"}, {FormatSignedUSD(1e-12), "$0.00"},
		{FormatCount(999), "999"}, {FormatCount(-123456), "-123,456"}, {FormatCount(int64(math.MinInt64)), "-9,223,372,036,854,775,808"},
		{FormatPlural(1, "call"), "1 call"}, {FormatPlural(1200, "call"), "1,200 calls"},
		{FormatTokens(999), "999"}, {FormatTokens(999_949), "999.9K"}, {FormatTokens(999_950), "1.0M"}, {FormatTokens(-1500), "-1.5K"}, {FormatBytes(1200), "1.2 kB"},
		{FormatPercent(0), "0%"}, {FormatPercent(0.01), "<0.1%"}, {FormatPercent(99.99), "99.9%"}, {FormatPercent(100), "100%"}, {FormatOptional(nil, FormatUSD), "-"},
		{FormatBar(1, 1, 2), "██"}, {FormatBar(3, 4, 2), "█▌"}, {FormatBar(1, 1e9, 2), "▏"}, {FormatBar(9, 1, 2), "██"}, {FormatBar(0, 1, 2), ""}, {FormatBar(math.NaN(), 1, 2), ""},
		{FormatSparkline([]float64{0, 1, 2}), "▁██"}, {FormatSparkline([]float64{1}), ""},
	}...)
}

func TestCSVPreservesNumbersAndEscapesFormulas(t *testing.T) {
	type row struct {
		Name string   `json:"name"`
		USD  *float64 `json:"usd"`
	}
	rows := []row{{"=1+1", new(-0.000000125)}, {" @x", nil}, {"a,\"b\"\nc", new(1e21)}}
	second := NewCSVTable(rows[:1], "usd")
	second.Title = "Second"
	var out strings.Builder
	if err := WriteCSV(&out, NewCSVTable(rows), second); err != nil {
		t.Fatal(err)
	}
	assertPairsEqual(t, [2]string{out.String(), `name,usd
'=1+1,-0.000000125
' @x,
"a,""b"" c",1000000000000000000000

# Second
usd
-0.000000125
`})
}

func TestMarkdownTablesAlignWideCharacters(t *testing.T) {
	var d Document
	Table(&d, [][2]string{{"漢字", "1"}, {"e\u0301|", "20"}},
		NewTextColumn("Name", func(r [2]string) string { return r[0] }),
		NewTextColumn("Empty", func([2]string) string { return "" }),
		NewNumberColumn("N", func(r [2]string) string { return r[1] }))
	assertPairsEqual(t, [2]string{renderToString(&d), "| Name |   N |\n| ---- | --: |\n| 漢字 |   1 |\n| e\u0301\\|  |  20 |\n"})
}
