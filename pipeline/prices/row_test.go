package prices_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/tokenlake/tokenlake/pipeline/prices"
)

func TestParseAcceptsSpreadsheetFormats(t *testing.T) {
	expected := prices.Row{Model: "m", Span: prices.Span{From: time.Date(2026, 3, 13, 0, 0, 0, 0, time.UTC)}}
	expected.Input = new(1.5)
	expected.SetSteps([]prices.Step{{Threshold: 2e5, InputMultiplier: 2, OutputMultiplier: 2}, {Threshold: 4e5, InputMultiplier: 2.5, OutputMultiplier: 3}})
	const header = "model,valid_from,input,long_context_threshold,long_input_multiplier,long_output_multiplier\n"
	const row = "m,2026-03-13,1.5,200000|400000,2|2.5,2|3"
	for name, file := range map[string]string{
		"clean":                 header + row,
		"semicolons and commas": strings.ReplaceAll(header, ",", ";") + "m;13.03.2026;1,5;200.000|400.000;2|2,5;2|3\r\n",
		"slashes":               header + strings.Replace(row, "2026-03-13", "13/03/2026", 1),
		"tabs":                  strings.ReplaceAll(header+row, ",", "\t"),
		"title and empty rows":  "Our prices,,\n\n" + header + ",,,,,\n\n" + row + "\n,,\n",
		"case and spaces":       strings.ToUpper(strings.ReplaceAll(header, "_", " ")) + ` M , 13 Mar 2026, $1.50, "200,000 | 4e5",2 | 2.5,2|3`,
		"extra columns":         "Remarks,Ticket,Approved by,Checked on,Output notes,ID," + header + "contract,1234,finance,2026-01-01,none,7," + row,
	} {
		actual, err := prices.Parse("p.csv", []byte(file))
		if diff := cmp.Diff([]prices.Row{expected}, actual, cmpopts.IgnoreFields(prices.Row{}, "Line", "ExtraCells"), cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Errorf("%s: %v (-expected +actual):\n%s", name, err, diff)
		}
	}
}

func TestParseAcceptsQuotesAndNewlinesInCells(t *testing.T) {
	rows, err := prices.Parse("p.csv", []byte("model,source\nl,the \"Prices\" page\n# a \"comment\nm,\"two\n\"\"lines\"\"\"\nn,x"))
	if err != nil || len(rows) != 3 || rows[0].Source != `the "Prices" page` || rows[1].Source != "two\n\"lines\"" {
		t.Errorf("actual rows %+v, error %v", rows, err)
	}
}

func TestParseRejectsMisspelledColumns(t *testing.T) {
	for name, expected := range map[string]string{
		"inptu": "input", "outpt": "output", "input_price": "input", "prompt": "input", "completion_usd": "output", "cached_tokens": "cache_read",
		"cache_write": "cache_write_5m", "vaild_from": "valid_from", "start_date": "valid_from", "until": "valid_to", "vendor": "provider",
	} {
		_, err := prices.Parse("p.csv", []byte("model,source,"+name+"\nm,x,1"))
		if err == nil || !strings.Contains(err.Error(), `"`+name+`"`) || !strings.Contains(err.Error(), `"`+expected+`"`) {
			t.Errorf("%s: actual error %v, expected one that suggests %s", name, err, expected)
		}
	}
}

func TestParseErrorsNameLineAndCause(t *testing.T) {
	const stepHeader = "model,long_context_threshold,long_input_multiplier,long_output_multiplier\n"
	for file, expected := range map[string]string{
		"model,inptu,output\nm,1,2":                      `p.csv:1: unknown column "inptu"`,
		"model,valid_from\n\nm,01/02/2026":               `p.csv:3: valid_from is "01/02/2026"`,
		"model;input\nm;1,250":                           `p.csv:2: input is "1,250"`,
		"model,input\nm,-1":                              `p.csv:2: input is "-1"`,
		"model,input\nm,1|2":                             `p.csv:2: input is "1|2"`,
		"model,input\nm,1,5":                             `p.csv:2: 3 cells under 2 columns`,
		"model,input\nm,1\nm,2":                          `p.csv:3: "m" already has a price`,
		stepHeader + "m,100":                             `p.csv:2: long_context_threshold needs`,
		stepHeader + "m,100|200,2,2|3":                   `p.csv:2: long_context_threshold needs`,
		stepHeader + "m,200|100,2|3,2|3":                 `p.csv:2: long_context_threshold is "200|100"`,
		"model,valid_from,valid_to\nm,2027-1-1,2026-1-1": `p.csv:2: valid_to must be after`,
		"model,source\nm,\"Prices\" page\nn,x\n":         `p.csv:2: a quote is not closed`,
		"model,source\nl,x\nm,\"page\nn,\"x\"\n":         `p.csv:3: a quote is not closed`,
		"anthropic,m,,,,1,2":                             `p.csv: no header row`,
	} {
		if _, err := prices.Parse("p.csv", []byte(file)); err == nil || !strings.HasPrefix(err.Error(), expected) {
			t.Errorf("%q: actual error %v, expected %s", file, err, expected)
		}
	}
}

// FuzzParse checks that each model and provider has one last period: a second would price a call twice.
func FuzzParse(f *testing.F) {
	f.Add("provider,model,aliases,valid_from,valid_to,input\nacme,m,a|gpt-5,2026-01-01,2026-02-01,1\n,m,,,,2\n,a/m-high,,,,3\n,m-fast,,,,4\n")
	f.Add("model,aliases\nm,x\nn,m\nm,\na/m,\nus.anthropic.m-v1:0,n\n")
	f.Fuzz(func(t *testing.T, file string) {
		rows, err := prices.Parse("p.csv", []byte(file))
		if err != nil {
			return
		}
		table, err := prices.NewTable(rows)
		if err != nil {
			t.Fatal(err)
		}
		lastPeriodCounts := map[[2]string]int{}
		for _, period := range table.ListPeriods() {
			if key := [2]string{period.Model, period.Provider}; period.To.IsZero() {
				if lastPeriodCounts[key]++; lastPeriodCounts[key] > 1 {
					t.Errorf("%v has two last periods", key)
				}
			}
		}
	})
}
