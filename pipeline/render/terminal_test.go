package render

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func renderForTerminal(d *Document, t Terminal) string {
	var out strings.Builder
	_ = d.WriteTerminal(&out, t) // a Builder never fails
	return "\n" + out.String()
}

type spend struct {
	name, when string
	usd        float64
}

func newSpendDocument(rows ...spend) *Document {
	var d Document
	Table(&d, rows,
		NewTextColumn("Name", func(s spend) string { return s.name }),
		NewTextColumn("When", func(s spend) string { return s.when }),
		NewNumberColumn("Extra cost", func(s spend) string { return FormatUSD(s.usd) }),
		NewTextColumn("", func(s spend) string { return FormatBar(s.usd, 10, 16) }))
	return &d
}

func TestTableShrinksToTerminalWidth(t *testing.T) {
	d := newSpendDocument(spend{"feat/ledger-rewrite", "2026-12-14 14:08", 10}, spend{"漢字_*", "", 5})
	for width, expected := range map[int]string{
		80: `
Name                 When              Extra cost
───────────────────  ────────────────  ──────────  ────────────────
feat/ledger-rewrite  2026-12-14 14:08      $10.00  ████████████████
漢字_*                                      $5.00  ████████
`,
		48: `
                                 Extra
Name          When                cost
────────────  ────────────────  ──────  ────────
feat/l…write  2026-12-14 14:08  $10.00  ████████
漢字_*                           $5.00  ████
`,
		30: `
                         Extra
Name        When          cost
──────────  ──────────  ──────
feat/…rite  2026-12-14  $10.00
            14:08
漢字_*                   $5.00
`,
		29: `
feat/ledger-rewrite
  When: 2026-12-14 14:08
  Extra cost: $10.00
漢字_*  Extra cost: $5.00
`,
	} {
		assertPairsEqual(t, [2]string{renderForTerminal(d, Terminal{Width: width}), expected})
	}
}

func TestTruncatedNamesRemainDistinct(t *testing.T) {
	d := newSpendDocument(spend{name: "claude-opus-5-latest"}, spend{name: "claude-haik-5-latest"})
	if text := renderForTerminal(d, Terminal{Width: 20}); !strings.Contains(text, "claude-o") || !strings.Contains(text, "claude-h") {
		t.Errorf("the truncated names are identical:%s", text)
	}
}

var styles = regexp.MustCompile("\x1b\\[[0-9;]*m")

func TestTablesFitWithoutTruncatingNumbers(t *testing.T) {
	name := rapid.StringMatching(`([a-c_*|/漢字é🙂]{1,14} ?){1,4}`)
	row := rapid.Custom(func(t *rapid.T) spend {
		return spend{name.Draw(t, "name"), "2026-12-14 14:08", rapid.Float64Range(-1e9, 1e9).Draw(t, "usd")}
	})
	rapid.Check(t, func(t *rapid.T) {
		rows, width := rapid.SliceOfN(row, 1, 5).Draw(t, "rows"), rapid.IntRange(20, 130).Draw(t, "width")
		text := renderForTerminal(newSpendDocument(rows...), Terminal{Width: width})
		for line := range strings.SplitSeq(text, "\n") {
			if widths.StringWidth(line) > width && len(strings.Fields(line)) > 1 {
				t.Fatalf("%q does not fit:%s", line, text)
			}
		}
		for _, row := range rows {
			if !strings.Contains(text, FormatUSD(row.usd)) || !strings.Contains(text, "2026-12-14") {
				t.Fatalf("a number of %v is truncated:%s", row, text)
			}
		}
		if styled := renderForTerminal(newSpendDocument(rows...), Terminal{width, true}); styles.ReplaceAllString(styled, "") != text {
			t.Fatalf("style changes the layout:%s%s", styled, text)
		}
	})
}

func TestTerminalUnescapesText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom([]rune(escapable+"a1漢\x1b")), 1, 12, -1).Draw(t, "text")
		var d Document
		d.Textf("**%s**", text)
		if actual := renderForTerminal(&d, Terminal{Width: 80}); actual != "\n"+Printable(text)+"\n" {
			t.Fatalf("%q is rendered as %q", text, actual)
		}
	})
}

func TestWrappingDoesNotSplitCommands(t *testing.T) {
	var d Document
	d.Section("A_ b")
	d.Bullets("It cost **$1 more**. See `report cache --breaks`.")
	assertPairsEqual(t,
		[2]string{renderForTerminal(&d, Terminal{Width: 30}), "\n## A_ b\n\n- It cost $1 more. See\n  `report cache --breaks`.\n"},
		[2]string{renderForTerminal(&d, Terminal{Width: 20}), "\n## A_ b\n\n- It cost $1 more.\n  See `report\n  cache --breaks`.\n"},
		[2]string{
			strings.ReplaceAll(renderForTerminal(&d, Terminal{30, true}), "\x1b", "^"),
			"\n^[1mA_ b^[0m\n\n- It cost ^[1m$1^[0m ^[1mmore^[0m. See\n  ^[36mreport cache --breaks^[0m.\n",
		})
}

func TestPathsAreNotTruncated(t *testing.T) {
	const path = `C:\_My  Files\**\a long way down`
	var d Document
	d.Lead(path, "Next.")
	Table(&d, []string{path}, NewTextColumn("Source", func(string) string { return "pi" }), NewNoWrapColumn("Place", func(p string) string { return p }))
	assertPairsEqual(t, [2]string{renderForTerminal(&d, Terminal{Width: 20}), "\n" + path + "\nNext.\n\npi\n  " + path + "\n"})
}
