package cursor_test

import (
	"strings"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/cursor"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/schema"
)

// homeAdapter searches the home directory, as --path cursor=HOME would.
type homeAdapter struct{ cursor.Adapter }

func (homeAdapter) ListRoots(env source.Env) []source.Root { return []source.Root{{Path: env.Home}} }

const header = "Date,Kind,Model,Input (w/ Cache Write),Input (w/o Cache Write),Cache Read,Output Tokens,Total Tokens,Cost\n"

const cleanExport = header + `"2026-12-08T11:00:00.250Z","On-Demand","gpt-5","1000","200","1300000","40","1301240","1.51"
"2026-12-08T10:30:00.000Z","Free","auto","","","","","","Free"
"2026-12-08T10:00:00.500Z","Errored, No Charge","auto","0","100","0","9","109","-"
"2026-12-08T10:00:00.500Z","Included","auto","0","300","0","1","301","Included"
`

var cleanCalls = []string{"00 main auto 100/0/0/9 sum", "00 main auto 300/0/0/1 sum", "00 main gpt-5 200/1300000/1000/40 usd=1.51 sum"}

func readExports(t *testing.T, files map[string]string) *sourcetest.Rows {
	return sourcetest.ReadHome(t, homeAdapter{}, sourcetest.WriteHome(t, files))
}

func TestOverlappingExportsKeepLargestVersion(t *testing.T) {
	// In the earlier export the request with 301 tokens was still running, so it ranks second.
	const earlierExport = `Date,User,Kind,Model,Input (w/ Cache Write),Input (w/o Cache Write),Cache Read,Output,Total Tokens,Cost ($)
2026-12-08T10:00:00.500Z,You,Included,auto,0,50,0,1,51,Included
2026-12-08T10:00:00.500Z,You,Included,auto,0,100,0,9,109,Included`
	sourcetest.AssertEqual(t, cleanCalls, readExports(t, map[string]string{"a.csv": earlierExport, "b.csv": cleanExport}).FormatCalls())
}

func TestSpreadsheetCopyHasSameRowsAndKeys(t *testing.T) {
	saved := "\ufeffUsage in December\r\n" + strings.ToUpper(strings.NewReplacer(",", ";", "\n", ";Note\r\n").Replace(header)) +
		"2026-12-08T10:00:00.500Z;Included;auto;0;300;0;1;301;Included;\r\n;;;;;;;;;\r\n" +
		"2026-12-08T10:00:00.500Z;Errored, No Charge;auto;0;100;0;9;109;-;\r\n" +
		"2026-12-08T11:00:00.250Z;On-Demand;gpt-5;1.000;200;1.300.000;40;1.301.240;1,51 $;high\r\nTotal;;;1000;600;1300000;50;1301650;1,51;\r\n"
	for _, files := range []map[string]string{{"a.CSV": saved}, {"a.csv": saved, "b.csv": cleanExport}} {
		rows := readExports(t, files)
		sourcetest.AssertEqual(t, cleanCalls, rows.FormatCalls())
		sourcetest.AssertEqual(t, 0, len(sourcetest.ListRecords[schema.SkippedRecord](rows)))
	}
}

func TestSkipReasonNamesTheCause(t *testing.T) {
	for contents, cause := range map[string]string{
		header + "2026-12-08 11:00:00.250,,auto,0,1,0,1,2,":              "time zone",
		header + "2026-12-08T11:00:00Z,,auto,0,1,0,1,2,":                 "milliseconds",
		header + "2026-12-08T11:00:00.250Z,,auto,0,0,1.2E+07,0,1.2E+07,": "Cache Read",
		header + "2026-12-08T11:00:00.250Z,,auto,0,-1,0,1,0,":            "Input (w/o Cache Write)",
		header + "2026-12-08T11:00:00.250Z,,auto,0,1,0,1,3,":             "Total Tokens",
		header + `2026-12-08T11:00:00.250Z,,auto,0,1,0,1,2,"1,250"`:      "Cost",
		strings.Replace(header, "Cache Read,", "", 1):                    "Cache Read",
		"Date,Model,Tokens\n": "single Tokens column",
		"Name,Amount\n":       "Date and Model",
	} {
		rows := readExports(t, map[string]string{"a.csv": contents})
		skips := sourcetest.ListRecords[schema.SkippedRecord](rows)
		if len(skips) != 1 || !strings.Contains(skips[0].Reason, cause) || rows.FormatCalls() != nil {
			t.Errorf("%q: the skips are %v, expected no call and one skip that names %q", contents, skips, cause)
		}
	}
}

// databaseAdapter is given the editor's database, as by --path cursor=FILE.
type databaseAdapter struct{ cursor.Adapter }

const databasePath = ".config/Cursor/User/globalStorage/state.vscdb"

func (databaseAdapter) ListRoots(env source.Env) []source.Root {
	return []source.Root{{Path: env.JoinHome(databasePath)}}
}

func TestEditorDatabaseIsNeverOpened(t *testing.T) {
	sourcetest.AssertNeverOpened(t, databaseAdapter{}, t.TempDir(), databasePath)
}

func FuzzExport(f *testing.F) { sourcetest.Fuzz(f, homeAdapter{}, "usage.csv", cleanExport) }
