package test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tokenlake/tokenlake/internal/cli/reportcmd"
)

type prefixRequest struct {
	Kind          string `json:"kind"`
	Seq           int64  `json:"seq"`
	BodyBytes     int64  `json:"body_bytes"`
	TotalChars    int64  `json:"total_chars"`
	SystemChars   int64  `json:"system_chars"`
	MessagesChars int64  `json:"messages_chars"`
	ToolsCount    int64  `json:"tools_count"`
	ToolsChars    int64  `json:"tools_chars"`
	MCPToolsCount *int64 `json:"mcp_tools_count"`
	MCPToolsChars *int64 `json:"mcp_tools_chars"`
}

type prefixRow struct {
	Harness     string         `json:"harness"`
	Status      string         `json:"status"`
	Variant     string         `json:"variant"`
	Trial       *int64         `json:"trial"`
	Primary     *prefixRequest `json:"primary"`
	Tokens      *int64         `json:"tokens"`
	PrefixChars *int64         `json:"prefix_chars"`
	PickRule    string         `json:"pick_rule"`
	AllChars    []int64        `json:"all_chars"`
}

func queryPrefixRows(c corpusCase, pack, condition string) []prefixRow {
	l := newLake(c)
	l.ingest(c.TempDir(), "--path", "subagent-tax="+pack)
	l.requireSuccess(reportcmd.Program, "prefix")
	return queryRows[prefixRow](l, `
		select *, case when status = 'ok' then struct_insert(p, kind := protocol) end as "primary"
		from prefix_sizes as p where `+condition+` order by harness`)
}

func TestCorpusPrefix(t *testing.T) {
	forEachCorpusCase(t, "subagent-tax/*", func(c corpusCase) {
		expected := readTruth[struct{ Rows []prefixRow }](c).Rows
		slices.SortFunc(expected, func(a, b prefixRow) int { return strings.Compare(a.Harness, b.Harness) })
		for i := range expected {
			expected[i].PickRule, _, _ = strings.Cut(expected[i].PickRule, " ")
		}
		pack := c.copyDirectory("subagent-tax-report")
		c.requireSame("the pack", queryPrefixRows(c, pack, "manifest = 'verified' and sizes_from is distinct from 'report'"), expected)

		// Only the report has the variants, the ratio and the harnesses that sent nothing.
		requireNoError(c, os.Remove(filepath.Join(pack, "report.json")))
		expected = slices.DeleteFunc(expected, func(row prefixRow) bool { return row.Primary == nil })
		for i := range expected {
			expected[i].Variant, expected[i].Tokens = "", new((expected[i].Primary.TotalChars*10+32)/64)
		}
		c.requireSame("the captures alone", queryPrefixRows(c, pack, "manifest = 'incomplete'"), expected)
	})
}
