package test

import (
	"encoding/csv"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/tokenlake/tokenlake/internal/cli/ingestcmd"
	"github.com/tokenlake/tokenlake/internal/cli/reportcmd"
	"github.com/tokenlake/tokenlake/internal/sample"
	"github.com/tokenlake/tokenlake/pipeline/render"
)

// runCSVReport returns a report's CSV, which must be one table.
func (l testLake) runCSVReport(args ...string) (header []string, rows [][]string) {
	l.t.Helper()
	records, err := csv.NewReader(strings.NewReader(l.requireSuccess(reportcmd.Program, append(args, "--format", "csv")...))).ReadAll()
	requireNoError(l.t, err)
	return records[0], records[1:]
}

func TestCSVAndJSONContainAllRows(t *testing.T) {
	t.Setenv("TOKENLAKE_NOW", sampleNow)
	l := newLake(t)
	l.ingest(generateSampleHome(t, sample.Options{Seed: 1, Calls: 3000, Days: 45}))
	t.Run("unless --top is set", func(t *testing.T) {
		for command, view := range map[string]string{
			"sessions": "sessions", "blocks": "blocks", "cache --breaks": "cache_breaks", "audit": "waste_by_session where avoidable_usd > 0",
		} {
			all := queryRows[struct{ N int }](l, "select count(*) as n from "+view)[0].N
			_, rows := l.runCSVReport(strings.Fields(command)...)
			_, top := l.runCSVReport(strings.Fields(command + " --top 3")...)
			if all <= 25 || len(rows) != all || len(top) != 3 {
				t.Errorf("%s has %d of %d rows, and %d with --top 3", command, len(rows), all, len(top))
			}
		}
		list := runJSONReport[struct {
			Count    int `json:"session_count"`
			Sessions []struct{}
		}](l, "sessions")
		if page := l.requireSuccess(reportcmd.Program, "sessions"); len(list.Sessions) != list.Count || !strings.Contains(page, "These are 25 of") {
			t.Errorf("JSON has %d of %d sessions, and the page is\n%s", len(list.Sessions), list.Count, page)
		}
	})
	t.Run("in the optional tables of week", func(t *testing.T) {
		week := runJSONReport[map[string]json.RawMessage](l, "week")
		for table, column := range map[string]string{"dearest_sessions": "git_branch", "savers": "net_usd", "advice": "times"} {
			var expected []struct{}
			requireNoError(t, json.Unmarshal(week[table], &expected))
			if header, rows := l.runCSVReport("week", "--table", table); len(rows) == 0 || len(rows) != len(expected) || !slices.Contains(header, column) {
				t.Errorf("--table %s has the columns %q and %d rows, expected %d", table, header, len(rows), len(expected))
			}
		}
		if header, _ := l.runCSVReport("week"); header[0] != "section" {
			t.Errorf("the default table of week has the columns %q", header)
		}
	})
}

func TestIngestOutputIncludesJSONVersion(t *testing.T) {
	l := ingestTranscripts(t, newTranscript("s1").addTurn())
	for _, args := range [][]string{{}, {"verify"}, {"export", t.TempDir()}, {"import", ingestTranscripts(t, newTranscript("s2").addTurn()).dir}} {
		var output struct {
			Meta struct {
				Version int `json:"json_version"`
			}
		}
		requireNoError(t, json.Unmarshal([]byte(l.requireSuccess(ingestcmd.Program, append(args, "--home", t.TempDir(), "--format", "json")...)), &output))
		if output.Meta.Version != render.JSONVersion {
			t.Errorf("ingest %q printed json_version %d", args, output.Meta.Version)
		}
	}
}
