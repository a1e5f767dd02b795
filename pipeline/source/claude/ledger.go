package claude

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/schema"
)

// maxTurnDuration is how long after a ledger record its calls may be logged. It is
// not known whether a record is dated by the start or the end of its turn.
const maxTurnDuration = schema.Time(24 * time.Hour / time.Microsecond)

// ledgerRecord is the usage of one turn, which Claude Desktop logs with a third-party provider.
// It repeats the transcripts, so it is stored as a client total and not as a call.
type ledgerRecord struct {
	Timestamp source.Count `json:"ts"` // in epoch milliseconds
	SessionID string       `json:"sessionId"`
	Models    map[string]struct {
		Input       source.Count `json:"inputTokens"`
		CacheRead   source.Count `json:"cacheReadTokens"`
		CacheWrite  source.Count `json:"cacheWriteTokens"`
		Output      source.Count `json:"outputTokens"`
		WebSearches source.Count `json:"webSearchRequests"`
		Cost        struct {
			USD *float64 `json:"usd"`
		} `json:"cost"`
	} `json:"models"`
}

var readLedger = jsonl.NewReader(func(source.File) jsonl.Parser { return &ledgerParser{} })

type ledgerParser struct{}

func (*ledgerParser) Parse(line *jsonl.Line, out *source.Sink) error {
	var r ledgerRecord
	if err := source.Decode(line.Bytes, &r); err != nil {
		return err
	}
	if len(r.Models) > 0 && (r.SessionID == "" || r.Timestamp == 0) {
		return errors.New("sessionId or ts is missing")
	}
	var recordTokens int64
	for _, m := range r.Models {
		recordTokens += m.Input.Int() + m.CacheRead.Int() + m.CacheWrite.Int() + m.Output.Int()
	}
	at := schema.UnixMilli(r.Timestamp.Int())
	for _, model := range slices.Sorted(maps.Keys(r.Models)) {
		m := r.Models[model]
		total := &schema.ClientTotal{
			ID:          schema.NewID("claude-ledger", r.SessionID, schema.FormatInt(r.Timestamp.Int()), schema.FormatInt(recordTokens), model),
			Attribution: schema.Attribution{OccurredAt: at, SessionID: r.SessionID, Scope: schema.ScopeMain},
			IsIncrement: true, CountedUntil: at + maxTurnDuration, SnapshotTokens: recordTokens,
			Model: model, InputTokens: m.Input.Int(), CacheReadTokens: m.CacheRead.Int(), CacheWriteUnknownTokens: m.CacheWrite.Int(),
			OutputTokens: m.Output.Int(), WebSearchRequests: m.WebSearches.Int(),
		}
		if m.Cost.USD != nil {
			total.ReportedCostUSD = schema.Some(*m.Cost.USD)
		}
		out.Add(total)
	}
	return nil
}
