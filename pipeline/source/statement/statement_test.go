package statement_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/pipeline/source/statement"
	"github.com/tokenlake/tokenlake/schema"
)

// homeAdapter reads the directory statements, as --path would.
type homeAdapter struct{ statement.Adapter }

func (homeAdapter) ListRoots(env source.Env) []source.Root {
	return []source.Root{{Path: env.JoinHome("statements")}}
}

const (
	anthropicTokens = "usage_date_utc,model_version,api_key,usage_input_tokens_no_cache,usage_input_tokens_cache_read,usage_input_tokens_cache_write_5m," +
		"usage_input_tokens_cache_write_1h,usage_output_tokens\n2026-12-28 10:00,claude-haiku-4-5,ci,1000,2,3,4,5\n\n2026-12-28 10:00,claude-haiku-4-5,ci,1000,2,3,4,5\n"
	openAICosts = `{"data":[{"start_time":1798416000,"end_time":1798502400,"results":[{"amount":{"value":1.5},"line_item":"batch api | gpt-5, cached input"}]}]}`
)

func TestFormats(t *testing.T) {
	const tokens = "12-28 anthropic usage claude-haiku-4-5 [1000 2 3 4 0 5]  0"
	for name, c := range map[string]struct {
		text     string
		expected []string
	}{
		"equal lines":            {anthropicTokens, []string{tokens, tokens}},
		"saved by a spreadsheet": {"\uFEFFUsage\r\n" + strings.NewReplacer(",", ";", "\n", "\r\n", "1000", "1.000", "2026-12-28 10:00", "28.12.2026").Replace(anthropicTokens), []string{tokens, tokens}},
		"dollars": {
			"usage_date_utc,model,token_type,cost_usd\n2026-12-28,Claude Haiku 4.5,input_cache_write_5m,3.50\n2026-12-28,--,--,0.10\n01/02/2026,x,output,1\n",
			[]string{"12-28 anthropic cost  [0 0 0 0 0 0] other 0.1", "12-28 anthropic cost Claude Haiku 4.5 [0 0 0 0 0 0] cache_write 3.5", "line 4: usage_date_utc is not a date such as 2026-12-31"},
		},
		"cents": {
			`{"data":[{"starting_at":"2026-12-28T00:00:00Z","ending_at":"2026-12-29T00:00:00Z","results":[{"amount":"350.0","model":null,"token_type":"uncached_input_tokens"}]}]}`,
			[]string{"12-28 anthropic cost  [0 0 0 0 0 0] input 3.5"},
		},
		"input includes the cache": {
			"start_time,end_time,model,input_tokens,input_cached_tokens,output_tokens\n1798416000,1798502400,gpt-5,11512.0,512.0,7.0\n1798502400,1798588800,,,,\n",
			[]string{"12-28 openai usage gpt-5 [11000 512 0 0 0 7]  0", "12-29 openai usage  [0 0 0 0 0 0]  0"},
		},
		"zero with an exponent": {"start_time,end_time,amount_value,line_item\n1798416000,1798502400,0E-6176,web search\n", []string{"12-28 openai cost  [0 0 0 0 0 0] other 0"}},
		"line item":             {openAICosts, []string{"12-28 openai cost gpt-5 [0 0 0 0 0 0] cache_read 1.5"}},
		"another file":          {"name,age\n", []string{"line 0: the file is not a usage or cost report of Anthropic or OpenAI"}},
	} {
		t.Run(name, func(t *testing.T) {
			rows := sourcetest.ReadHome(t, homeAdapter{}, sourcetest.WriteHome(t, map[string]string{"statements/report.csv": c.text}))
			var actual []string
			for _, l := range sourcetest.ListRecords[schema.StatementLine](rows) {
				counts := []int64{l.InputTokens, l.CacheReadTokens, l.CacheWrite5mTokens, l.CacheWrite1hTokens, l.CacheWriteUnknownTokens, l.OutputTokens}
				actual = append(actual, fmt.Sprintf("%s %s %s %s %v %s %v", l.OccurredAt.UTC().Format("01-02"), l.Provider, l.Kind, l.Model, counts, l.Bucket, l.BilledUSD.Value))
			}
			for _, skipped := range sourcetest.ListRecords[schema.SkippedRecord](rows) {
				actual = append(actual, fmt.Sprintf("line %d: %s", skipped.Line.Value, skipped.Reason))
			}
			slices.Sort(actual)
			sourcetest.AssertEqual(t, c.expected, actual)
		})
	}
}

func FuzzStatement(f *testing.F) {
	sourcetest.Fuzz(f, homeAdapter{}, "statements/report.csv", anthropicTokens, openAICosts)
}
