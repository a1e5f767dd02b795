package qwen

import (
	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/schema"
)

// runTotals is a line of usage_record.jsonl. It includes memory extraction calls, which are logged nowhere else.
type runTotals struct {
	SessionID   string       `json:"sessionId"`
	StartedAtMs source.Count `json:"startTime"`
	EndedAtMs   source.Count `json:"timestamp"`
	Project     string       `json:"project"`
	// IsRunScoped is false if the totals may include earlier runs of the session.
	IsRunScoped bool `json:"runScoped"`
	Models      map[string]struct {
		PromptTokens source.Count `json:"inputTokens"`
		CachedTokens source.Count `json:"cachedTokens"`
		OutputTokens source.Count `json:"outputTokens"`
		TotalTokens  source.Count `json:"totalTokens"`
	} `json:"models"`
}

// runTotalsParser implements jsonl.Parser. SQL subtracts the logged calls from its rows.
type runTotalsParser struct{}

func (*runTotalsParser) Parse(line *jsonl.Line, out *source.Sink) error {
	var run runTotals
	if err := source.Decode(line.Bytes, &run); err != nil || !run.IsRunScoped {
		return err
	}
	var totals []schema.ClientTotal
	var snapshotTokens int64
	for model, logged := range run.Models {
		counts := convertCounts(logged.PromptTokens, logged.CachedTokens, logged.OutputTokens, logged.TotalTokens)
		snapshotTokens += counts.PromptTokens() + counts.OutputTokens
		totals = append(totals, schema.ClientTotal{
			Model: model, InputTokens: counts.InputTokens, CacheReadTokens: counts.CacheReadTokens, OutputTokens: counts.OutputTokens,
		})
	}
	for _, total := range totals {
		total.ID = schema.NewID("qwen-total", run.SessionID, schema.FormatInt(run.StartedAtMs.Int()), schema.FormatInt(snapshotTokens), total.Model)
		total.Attribution = schema.Attribution{
			OccurredAt: schema.UnixMilli(run.EndedAtMs.Int()), SessionID: run.SessionID, Scope: schema.ScopeMain, Project: run.Project,
		}
		total.StartedAt, total.SnapshotTokens = schema.UnixMilli(run.StartedAtMs.Int()), snapshotTokens
		out.Add(&total)
	}
	return nil
}
