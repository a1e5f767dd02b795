package statement

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/schema"
)

const centsPerDollar = 100

// page is one response of either provider's API.
type page struct {
	Data []struct {
		StartingAt string       `json:"starting_at"` // Anthropic
		EndingAt   string       `json:"ending_at"`
		StartTime  source.Count `json:"start_time"` // OpenAI
		EndTime    source.Count `json:"end_time"`
		Results    []result     `json:"results"`
	} `json:"data"`
	HasMore bool `json:"has_more"`
}

type result struct {
	Model       string       `json:"model"`
	APIKeyID    string       `json:"api_key_id"`
	ServiceTier string       `json:"service_tier"`
	Amount      source.Raw   `json:"amount"`
	Output      source.Count `json:"output_tokens"`

	// Anthropic
	WorkspaceID   string       `json:"workspace_id"`
	Speed         string       `json:"speed"`
	Region        string       `json:"inference_geo"`
	TokenType     string       `json:"token_type"`
	UncachedInput source.Count `json:"uncached_input_tokens"`
	CacheRead     source.Count `json:"cache_read_input_tokens"`
	CacheCreation struct {
		FiveMinutes source.Count `json:"ephemeral_5m_input_tokens"`
		OneHour     source.Count `json:"ephemeral_1h_input_tokens"`
	} `json:"cache_creation"`

	// OpenAI
	OrganizationID string       `json:"organization_id"`
	ProjectID      string       `json:"project_id"`
	LineItem       string       `json:"line_item"`
	IsBatch        bool         `json:"batch"`
	Input          source.Count `json:"input_tokens"`
	CachedInput    source.Count `json:"input_cached_tokens"`
	CacheWrite     source.Count `json:"input_cache_write_tokens"`
}

var errInvalidAmount = errors.New("an amount is not a number")

func parseJSON(text []byte) ([]parsedLine, error) {
	var response page
	if err := source.Decode(text, &response); err != nil {
		return nil, err
	} else if response.Data == nil {
		return nil, errUnknownFormat
	}
	var lines []parsedLine
	for _, interval := range response.Data {
		empty, fill := parsedLine{endedAt: schema.ParseTime(interval.EndingAt)}, (*result).fillAnthropic
		empty.Provider, empty.OccurredAt, empty.HasMorePages = "anthropic", schema.ParseTime(interval.StartingAt), response.HasMore
		if interval.StartingAt == "" {
			empty.Provider, fill = "openai", (*result).fillOpenAI
			empty.OccurredAt, empty.endedAt = schema.UnixMilli(1000*interval.StartTime.Int()), schema.UnixMilli(1000*interval.EndTime.Int())
		}
		if !empty.OccurredAt.IsInValidRange() || empty.endedAt <= empty.OccurredAt {
			return nil, errors.New("an element of data has no valid start and end")
		}
		if len(interval.Results) == 0 {
			lines = append(lines, empty)
		}
		for _, result := range interval.Results {
			line := empty
			line.Kind, line.Model, line.APIKey, line.ServiceTier = schema.StatementUsage, result.Model, result.APIKeyID, result.ServiceTier
			if err := fill(&result, &line); err != nil {
				return nil, err
			}
			lines = append(lines, line)
		}
	}
	return lines, nil
}

func (r *result) fillAnthropic(l *parsedLine) error {
	l.Workspace, l.Speed, l.Region = r.WorkspaceID, r.Speed, r.Region
	l.InputTokens, l.CacheReadTokens, l.OutputTokens = r.UncachedInput.Int(), r.CacheRead.Int(), r.Output.Int()
	l.CacheWrite5mTokens, l.CacheWrite1hTokens = r.CacheCreation.FiveMinutes.Int(), r.CacheCreation.OneHour.Int()
	if r.Amount == nil {
		return nil
	}
	cents, err := strconv.ParseFloat(strings.Trim(string(r.Amount), `"`), 64)
	if err != nil {
		return errInvalidAmount
	}
	l.Kind, l.Bucket, l.BilledUSD = schema.StatementCost, classifyCost(r.TokenType), schema.Some(cents/centsPerDollar)
	return nil
}

func (r *result) fillOpenAI(l *parsedLine) error {
	if l.Organization, l.Workspace = r.OrganizationID, r.ProjectID; r.IsBatch {
		l.ServiceTier = "batch"
	}
	l.setOpenAITokens(r.Input.Int(), r.CachedInput.Int(), r.CacheWrite.Int(), r.Output.Int())
	if r.Amount == nil {
		return nil
	}
	var amount struct{ Value json.Number }
	if json.Unmarshal(r.Amount, &amount) != nil {
		return errInvalidAmount
	}
	dollars, _ := amount.Value.Float64() // an absent value is no charge
	l.Kind, l.BilledUSD = schema.StatementCost, schema.Some(dollars)
	l.setLineItem(r.LineItem)
	return nil
}
