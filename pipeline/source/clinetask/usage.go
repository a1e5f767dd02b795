package clinetask

import (
	"cmp"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/schema"
)

// usage is the JSON in the text of a request, or of a sum of requests.
type usage struct {
	TokensIn     source.Count `json:"tokensIn"`
	TokensOut    source.Count `json:"tokensOut"`
	CacheReads   source.Count `json:"cacheReads"`
	CacheWrites  source.Count `json:"cacheWrites"`
	CostUSD      float64      `json:"cost"`
	Protocol     string       `json:"apiProtocol"`
	CancelReason string       `json:"cancelReason"`
}

// request is what determines the model of an entry and the meaning of its counts. A sum
// of requests does not record these, and takes them from the request before it.
type request struct {
	modelSelection
	usesOpenAIProtocol bool
}

// maxTagDelayMS limits how long after the start of a request Roo Code logs the user message that names its model.
const maxTagDelayMS = 10_000

// addRequest adds the call that e started. Early versions log its counts in one of laterEntries.
func (t *task) addRequest(e *entry, laterEntries []entry) error {
	var logged usage
	err := e.decodeText(&logged)
	tagDelayMS := source.Count(maxTagDelayMS)
	for i := range laterEntries {
		if later := &laterEntries[i]; later.Say == "api_req_finished" {
			err = cmp.Or(err, later.decodeText(&logged))
		} else if later.Say == "api_req_started" {
			tagDelayMS = min(tagDelayMS, (later.AtMS-e.AtMS)/2)
			break
		}
	}
	switch {
	case t.RooFormat != nil:
		t.lastRequest = request{t.findSelection(e.AtMS + tagDelayMS), logged.Protocol == "openai"}
	case e.ModelInfo.Model != "" || e.ModelInfo.Provider != "":
		t.lastRequest = request{modelSelection{Model: e.ModelInfo.Model, Provider: e.ModelInfo.Provider}, e.ModelInfo.Provider == "openai"}
	default:
		t.lastRequest = request{modelSelection: t.findSelection(e.AtMS)}
	}
	event := &schema.UsageEvent{ID: t.newKey("call", e), Attribution: t.newAttribution(e), Counts: t.convertUsage(&logged, e)}
	event.OutputIsLowerBound = logged.CancelReason != ""
	t.addCall(event)
	if logged.CancelReason == "user_cancelled" {
		t.out.Add(&schema.Message{ID: t.newKey("message", e), Attribution: event.Attribution, Kind: schema.KindInterruption})
	}
	return err
}

// addSubagentUsage adds the only record of a batch of subagents.
func (t *task) addSubagentUsage(e *entry) error {
	var logged usage
	err := e.decodeText(&logged)
	event := &schema.UsageEvent{ID: t.newKey("call", e), Attribution: t.newAttribution(e), Counts: t.convertUsage(&logged, e)}
	event.Scope, event.AgentID, event.IsSum = schema.ScopeSubagent, schema.FormatInt(e.AtMS.Int()), schema.Some(true)
	event.Model = cmp.Or(e.ModelInfo.Model, event.Model)
	t.addCall(event)
	return err
}

func (t *task) addCall(event *schema.UsageEvent) {
	if event.PromptTokens()+event.OutputTokens > 0 && t.out.Add(event) {
		t.addToTotal(event.Counts)
	}
}

// addDeletedUsage accounts for the requests that restoring a checkpoint removed. The lake
// may already hold them, so they are stored only as part of the task's running total.
func (t *task) addDeletedUsage(e *entry) error {
	var logged usage
	err := e.decodeText(&logged)
	t.addToTotal(t.convertUsage(&logged, e))
	t.emitTotal(e)
	return err
}

// addCondensation adds a compaction, whose call is logged with a cost but without tokens.
func (t *task) addCondensation(e *entry) {
	if e.IsPartial {
		return
	}
	t.out.Add(&schema.Message{
		ID: t.newKey("message", e), Attribution: t.newAttribution(e),
		Kind: schema.KindCompaction, ContextTokens: schema.Positive(e.Condensation.ContextTokens.Int()),
	})
	if e.Condensation.CostUSD > 0 {
		t.addToTotal(schema.Counts{ReportedCostUSD: schema.Some(e.Condensation.CostUSD)})
		t.emitTotal(e)
	}
}

func (t *task) addToTotal(counts schema.Counts) {
	t.total.InputTokens += counts.InputTokens
	t.total.CacheReadTokens += counts.CacheReadTokens
	t.total.CacheWriteUnknownTokens += counts.CacheWriteUnknownTokens
	t.total.OutputTokens += counts.OutputTokens
	t.total.SnapshotTokens += counts.PromptTokens() + counts.OutputTokens
	t.total.ReportedCostUSD = schema.Positive(t.total.ReportedCostUSD.Value + counts.ReportedCostUSD.Value)
}

func (t *task) emitTotal(e *entry) {
	snapshot := t.total
	snapshot.ID, snapshot.Attribution = t.newKey("total", e), t.newAttribution(e)
	snapshot.Model, snapshot.CoversAllModels = t.lastRequest.Model, true
	t.out.Add(&snapshot)
}

// convertUsage returns the disjoint counts of the entry e.
func (t *task) convertUsage(logged *usage, e *entry) schema.Counts {
	counts := schema.Counts{
		Model: t.lastRequest.Model, Provider: t.lastRequest.Provider, Provenance: schema.Reported,
		InputTokens: logged.TokensIn.Int(), CacheReadTokens: logged.CacheReads.Int(), CacheWriteUnknownTokens: logged.CacheWrites.Int(),
		OutputTokens: logged.TokensOut.Int(), LoggedOutput: logged.TokensOut.Int(), ReportedCostUSD: schema.Positive(logged.CostUSD),
	}
	includesCache := t.lastRequest.usesOpenAIProtocol
	if t.RooFormat != nil {
		includesCache = includesCache || e.AtMS.Int() >= t.RooFormat.InputIncludesCacheSince.UnixMilli()
	} else if includesCache {
		counts.CacheWriteUnknownTokens = 0 // Cline logs this provider's cache misses as writes
	}
	// A negative difference reveals a client that had not been upgraded.
	if uncached := counts.InputTokens - counts.CacheReadTokens - counts.CacheWriteUnknownTokens; includesCache && uncached >= 0 {
		counts.InputTokens = uncached
	}
	return counts
}
