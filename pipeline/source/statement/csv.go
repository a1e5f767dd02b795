package statement

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/spreadsheet"
	"github.com/tokenlake/tokenlake/schema"
)

var headerColumns = []string{"usage_date_utc", "model_version", "usage_output_tokens", "cost_usd", "start_time", "end_time"}

func parseCSV(text []byte, out *source.Sink) ([]parsedLine, error) {
	table := spreadsheet.Open(text, headerColumns)
	if table == nil {
		return nil, errUnknownFormat
	}
	var lines []parsedLine
	for row := range table.ReadRows() {
		parser := rowParser{Row: row, line: parsedLine{lineNumber: int64(row.Line)}}
		if table.HasColumn("usage_date_utc") {
			parser.parseAnthropic()
		} else {
			parser.parseOpenAI()
		}
		if out.Line = int64(row.Line); row.Err != nil {
			out.Skip(row.Err)
		} else {
			lines = append(lines, parser.line)
		}
	}
	return lines, nil
}

// rowParser fills in line from a row, and records the first invalid cell in Err.
type rowParser struct {
	*spreadsheet.Row
	line parsedLine
}

func (p *rowParser) parseAnthropic() {
	l := &p.line
	start, isValid := spreadsheet.ParseTime(p.GetText("usage_date_utc"))
	if !isValid {
		p.rejectCell("usage_date_utc", "a date such as 2026-12-31")
	}
	// The Console exports complete days, also by the hour, and omits the hours without usage.
	l.OccurredAt, l.endedAt = schema.NewTime(start.Truncate(24*time.Hour)), schema.NewTime(start.Truncate(24*time.Hour).AddDate(0, 0, 1))
	l.Provider, l.Workspace, l.APIKey = "anthropic", p.getName("workspace"), p.getName("api_key")
	l.Model = cmp.Or(p.getName("model_version"), p.getName("model"))
	if p.HasColumn("cost_usd") {
		l.Kind, l.Bucket, l.BilledUSD = schema.StatementCost, classifyCost(p.getName("token_type")), p.parseAmount("cost_usd")
		return
	}
	l.Kind, l.ServiceTier, l.Speed, l.Region = schema.StatementUsage, p.getName("usage_type"), p.getName("speed"), p.getName("inference_geo")
	l.InputTokens, l.CacheReadTokens = p.parseCount("usage_input_tokens_no_cache"), p.parseCount("usage_input_tokens_cache_read")
	l.CacheWrite5mTokens, l.CacheWrite1hTokens = p.parseCount("usage_input_tokens_cache_write_5m"), p.parseCount("usage_input_tokens_cache_write_1h")
	l.OutputTokens = p.parseCount("usage_output_tokens")
}

func (p *rowParser) parseOpenAI() {
	l := &p.line
	l.OccurredAt, l.endedAt = p.parseEpoch("start_time"), p.parseEpoch("end_time")
	l.Provider, l.Organization, l.APIKey = "openai", p.getName("organization_id"), p.getName("api_key_id")
	l.Workspace = p.getName("project_id")
	for _, column := range []string{"amount_value", "amount.value"} {
		if p.HasColumn(column) {
			l.Kind, l.BilledUSD = schema.StatementCost, p.parseAmount(column)
			l.setLineItem(p.GetText("line_item"))
		}
	}
	if p.HasColumn("input_tokens") {
		l.Kind, l.Model, l.ServiceTier = schema.StatementUsage, p.getName("model"), p.getName("service_tier")
		if strings.EqualFold(p.GetText("batch"), "true") {
			l.ServiceTier = "batch"
		}
		l.setOpenAITokens(p.parseCount("input_tokens"), p.parseCount("input_cached_tokens"), p.parseCount("input_cache_write_tokens"), p.parseCount("output_tokens"))
	}
}

func (p *rowParser) rejectCell(column, expected string) {
	p.Err = cmp.Or(p.Err, fmt.Errorf("%s is not %s", column, expected))
}

// getName returns "" for Anthropic's marker of a cell that does not apply.
func (p *rowParser) getName(column string) string {
	if name := p.GetText(column); name != "--" {
		return name
	}
	return ""
}

func (p *rowParser) parseCount(column string) int64 {
	count, isValid := spreadsheet.ParseCount(cmp.Or(p.getName(column), "0"))
	if !isValid || count < 0 {
		p.rejectCell(column, "a count")
	}
	return source.Count(count).Int()
}

func (p *rowParser) parseEpoch(column string) schema.Time {
	at := schema.UnixMilli(1000 * p.parseCount(column))
	if !at.IsInValidRange() {
		p.rejectCell(column, "a time in seconds since 1970")
	}
	return at
}

func (p *rowParser) parseAmount(column string) schema.Opt[float64] {
	amount, isValid := spreadsheet.ParseDecimal(cmp.Or(strings.TrimPrefix(p.getName(column), "$"), "0"))
	if !isValid {
		p.rejectCell(column, "an amount such as 1234.56")
	}
	return schema.Some(amount)
}
