package cursor

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/spreadsheet"
	"github.com/tokenlake/tokenlake/schema"
)

// column lists the names that a column has had, as package spreadsheet normalizes them.
type column struct {
	title string
	names []string
}

var (
	dateColumn       = column{"Date", []string{"date"}}
	modelColumn      = column{"Model", []string{"model"}}
	cacheWriteColumn = column{"Input (w/ Cache Write)", []string{"input_(w/_cache_write)"}}
	inputColumn      = column{"Input (w/o Cache Write)", []string{"input_(w/o_cache_write)"}}
	cacheReadColumn  = column{"Cache Read", []string{"cache_read"}}
	outputColumn     = column{"Output Tokens", []string{"output_tokens", "output"}}
	totalColumn      = column{"Total Tokens", []string{"total_tokens"}}
	costColumn       = column{"Cost", []string{"cost", "cost_($)"}}

	requiredColumns = []column{dateColumn, modelColumn, cacheWriteColumn, inputColumn, cacheReadColumn, outputColumn, totalColumn}
)

func (c column) getText(row *spreadsheet.Row) (text string) {
	for _, name := range c.names {
		text = cmp.Or(text, row.GetText(name))
	}
	return text
}

// request is a row of an export, which sums the model calls of one request.
type request struct {
	line                                        int
	at                                          schema.Time
	model                                       string
	cacheWrite, input, cacheRead, output, total int64
	costUSD                                     float64
}

// parseExport adds the rows of an export. Exports overlap, their rows have no id, and every cell but the date and the
// model can change between them. The key is those two and the row's rank, by total, among the rows that share them.
func parseExport(_ source.File, data []byte, out *source.Sink) error {
	table, err := openTable(data)
	if err != nil {
		return err
	}
	var requests []request
	for row := range table.ReadRows() {
		out.Line = int64(row.Line)
		if r, err := parseRow(row); err != nil {
			out.Skip(err)
		} else if r.total > 0 {
			requests = append(requests, r)
		}
	}
	slices.SortFunc(requests, func(a, b request) int {
		return cmp.Or(cmp.Compare(a.at, b.at), strings.Compare(a.model, b.model), cmp.Compare(b.total, a.total), cmp.Compare(b.output, a.output))
	})
	var rank int64
	for i, r := range requests {
		if rank++; i == 0 || r.at != requests[i-1].at || r.model != requests[i-1].model {
			rank = 1
		}
		out.Line = int64(r.line)
		out.Add(&schema.UsageEvent{
			ID:          schema.NewID(Name, schema.FormatInt(int64(r.at)), r.model, schema.FormatInt(rank)),
			Attribution: schema.Attribution{OccurredAt: r.at, Scope: schema.ScopeMain},
			Counts: schema.Counts{
				Model: r.model, Provenance: schema.Reported, IsSum: schema.Some(true), ReportedCostUSD: schema.Positive(r.costUSD),
				InputTokens: r.input, CacheReadTokens: r.cacheRead, CacheWriteUnknownTokens: r.cacheWrite, OutputTokens: r.output,
				LoggedOutput: r.total, // the largest version of a row takes precedence
			},
		})
	}
	return nil
}

func openTable(data []byte) (*spreadsheet.Table, error) {
	text, err := spreadsheet.DecodeText(data)
	if err != nil {
		return nil, err
	}
	table := spreadsheet.Open(text, slices.Concat(dateColumn.names, modelColumn.names, totalColumn.names))
	if table == nil {
		return nil, errors.New("not a usage export of Cursor: no row has the column names Date and Model")
	}
	if table.HasColumn("tokens") && !table.HasColumn("total_tokens") {
		return nil, errors.New("this export has a single Tokens column, which cannot be priced; export the usage events again")
	}
	for _, c := range requiredColumns {
		if !slices.ContainsFunc(c.names, table.HasColumn) {
			return nil, fmt.Errorf("the column %q is missing", c.title)
		}
	}
	return table, nil
}

const digits = "0123456789"

var millisecondsPattern = regexp.MustCompile(`:\d\d\.\d{3}`)

// parseRow returns a request whose total is 0 if the row has no tokens, or is one that a user added, such as a row of totals.
func parseRow(row *spreadsheet.Row) (request, error) {
	r := request{line: row.Line, model: strings.ToLower(modelColumn.getText(row))}
	if row.Err != nil {
		return r, row.Err
	}
	date := dateColumn.getText(row)
	if r.model == "" && !strings.ContainsAny(date, digits) {
		return r, nil
	}
	for _, field := range []struct {
		column
		count *int64
	}{{cacheWriteColumn, &r.cacheWrite}, {inputColumn, &r.input}, {cacheReadColumn, &r.cacheRead}, {outputColumn, &r.output}, {totalColumn, &r.total}} {
		text := cmp.Or(field.getText(row), "0")
		value, ok := spreadsheet.ParseCount(text)
		if *field.count = source.Count(value).Int(); !ok || float64(*field.count) != value || strings.ContainsAny(text, "eE") {
			return r, fmt.Errorf("%s is not an integer with all its digits; use the file as it was downloaded", field.title)
		}
	}
	if r.cacheWrite+r.input+r.cacheRead+r.output != r.total {
		return r, errors.New("the token counts do not add up to Total Tokens")
	}
	if r.at = schema.ParseTime(date); r.total > 0 && (r.at == 0 || !millisecondsPattern.MatchString(date)) {
		return r, errors.New("the Date has lost its time zone or milliseconds, which identify the row; use the file as it was downloaded")
	}
	// A cost that is not a number, such as Included, is unknown.
	if cost := strings.Trim(costColumn.getText(row), "$ \u00a0"); strings.ContainsAny(cost, digits) {
		var ok bool
		if r.costUSD, ok = spreadsheet.ParseDecimal(cost); !ok {
			return r, errors.New("the Cost is not an unambiguous amount in dollars, such as 1.25")
		}
	}
	return r, nil
}
