package sidcode

import (
	"math"
	"strings"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/schema"
)

// tokenCounts are disjoint.
type tokenCounts struct{ input, cacheRead, cacheWrite, output int64 }

func (t tokenCounts) sum() int64 { return t.input + t.cacheRead + t.cacheWrite + t.output }

// isFallbackCost reports whether costUSD equals what sid-code charges for tokens of a model
// that it does not know. The logs have no flag for that case, but the fallback rates are fixed.
func isFallbackCost(costUSD float64, tokens tokenCounts, model string) bool {
	if strings.Contains(model, "sonnet-5") { // its real rates equal the fallback rates
		return false
	}
	fallbackUSD := (2*float64(tokens.input) + 0.2*float64(tokens.cacheRead) + 2.5*float64(tokens.cacheWrite) + 10*float64(tokens.output)) / 1e6
	return costUSD > 0 && math.Abs(costUSD-fallbackUSD) < 1e-8
}

// snapshot is a session's running totals over all of its models.
type snapshot struct {
	keyPrefix         string
	attribution       schema.Attribution
	model             string
	main, side        tokenCounts
	mainUSD, sideUSD  float64
	usesFallbackPrice bool // for mainUSD
	ledger            schema.LedgerEntry
}

// timestampTolerance allows for a ledger's timestamps being truncated to the
// second, and for a call's event being written just after the row that includes it.
const timestampTolerance = 2 * time.Second

func (s snapshot) emit(out *source.Sink) {
	main := s.newClientTotal(schema.ScopeMain, s.main, s.mainUSD)
	main.Model, main.CostIsGuess, main.LedgerEntry = s.model, s.usesFallbackPrice, s.ledger
	main.OmitsSideCalls, main.SideCostUSD = true, schema.Positive(s.sideUSD)
	out.Add(main)
	if s.side.sum() > 0 || s.sideUSD > 0 {
		side := s.newClientTotal(schema.ScopeAuxiliary, s.side, s.sideUSD)
		side.InputIncludesCache, side.CostIsGuess = true, isFallbackCost(s.sideUSD, s.side, s.model)
		out.Add(side)
	}
}

func (s snapshot) newClientTotal(scope string, tokens tokenCounts, costUSD float64) *schema.ClientTotal {
	snapshotTokens := s.main.sum() + s.side.sum()
	total := &schema.ClientTotal{
		ID: schema.NewID(s.keyPrefix, s.attribution.SessionID, schema.FormatInt(snapshotTokens), scope), Attribution: s.attribution,
		CountedUntil: s.attribution.OccurredAt + schema.Time(timestampTolerance.Microseconds()), SnapshotTokens: snapshotTokens,
		InputTokens: tokens.input, CacheReadTokens: tokens.cacheRead, CacheWriteUnknownTokens: tokens.cacheWrite, OutputTokens: tokens.output,
		CoversAllModels: true, ReportedCostUSD: schema.Positive(costUSD),
	}
	total.Scope = scope
	return total
}

// ledgerRow is the totals of one process. A resumed session has one row per
// process, and each continues from the previous one.
type ledgerRow struct {
	SessionID   string       `json:"sessionId"`
	Version     string       `json:"appVersion"`
	Input       source.Count `json:"uncachedInput"`
	CacheRead   source.Count `json:"cacheHit"`
	CacheWrite  source.Count `json:"cacheWrite"`
	Output      source.Count `json:"output"`
	SideInput   source.Count `json:"sideInputTokens"`
	SideOutput  source.Count `json:"sideOutputTokens"`
	CostUSD     float64      `json:"costUSD"` // includes side calls
	SideCostUSD float64      `json:"sideCostUSD"`
	SavingsUSD  float64      `json:"savingsUSD"`
}

func (r *ledgerRow) newSnapshot(writtenAt schema.Time, model, host string) snapshot {
	main := tokenCounts{r.Input.Int(), r.CacheRead.Int(), r.CacheWrite.Int(), r.Output.Int()}
	mainUSD := r.CostUSD - max(r.SideCostUSD, 0)
	return snapshot{
		keyPrefix: "sid-code-ledger", attribution: schema.Attribution{OccurredAt: writtenAt, SessionID: r.SessionID, ClientVersion: r.Version},
		model: model, main: main, side: tokenCounts{input: r.SideInput.Int(), output: r.SideOutput.Int()},
		mainUSD: mainUSD, sideUSD: r.SideCostUSD, usesFallbackPrice: isFallbackCost(mainUSD, main, model),
		ledger: schema.LedgerEntry{
			LedgerWrittenAt: writtenAt, EndpointHost: host, ReportedSavingsUSD: schema.Some(r.SavingsUSD), LedgerCostUSD: schema.Some(max(mainUSD, 0)),
		},
	}
}

// summary is the metadata of session.traj. It covers only the latest process, and its
// token counts only the main loop, so it is a lower bound for a session without a ledger row.
type summary struct {
	SessionID        string       `json:"session_id"`
	Model            string       `json:"model"`
	WorkingDirectory string       `json:"working_directory"`
	WrittenAt        string       `json:"snapshot_at"`
	Prompt           source.Count `json:"total_cumulative_prompt_tokens"`
	CacheRead        source.Count `json:"total_cache_read_tokens"`
	CacheWrite       source.Count `json:"total_cache_creation_tokens"`
	Output           source.Count `json:"total_tokens_received"`
	SideInput        source.Count `json:"side_tokens_sent"`
	CostUSD          float64      `json:"total_cost_usd"` // includes subagents, and excludes side calls
	SubagentCostUSD  float64      `json:"subagent_cost_usd"`
	SideCostUSD      float64      `json:"side_cost_usd"`
}

func parseSummary(file source.File, data []byte, out *source.Sink) error {
	var document struct {
		Metadata summary `json:"metadata"`
	}
	if err := source.Decode(data, &document); err != nil {
		return err
	}
	s := &document.Metadata
	main := tokenCounts{s.Prompt.Int(), s.CacheRead.Int(), s.CacheWrite.Int(), s.Output.Int()}
	// The protocol is unknown, so cached tokens are subtracted whenever the prompt count can include them.
	if cached := main.cacheRead + main.cacheWrite; main.input >= cached {
		main.input -= cached
	}
	attribution := schema.Attribution{
		OccurredAt: schema.ParseTime(s.WrittenAt), SessionID: findSessionID(file.Path, s.SessionID), Project: s.WorkingDirectory,
	}
	if attribution.OccurredAt == 0 || attribution.SessionID == "" || main.sum() == 0 { // older summaries have no timestamp
		return nil
	}
	snapshot{
		keyPrefix: "sid-code-summary", attribution: attribution, model: s.Model, main: main, side: tokenCounts{input: s.SideInput.Int()},
		mainUSD: s.CostUSD, sideUSD: s.SideCostUSD,
		usesFallbackPrice: isFallbackCost(s.CostUSD, main, s.Model) || isFallbackCost(s.CostUSD-s.SubagentCostUSD, main, s.Model),
	}.emit(out)
	return nil
}
