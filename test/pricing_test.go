package test

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/tokenlake/tokenlake/internal/cli/ingestcmd"
	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/schema"
)

const userPrices = `provider,model,aliases,valid_from,valid_to,input,output
anthropic,claude-opus-4-1,,2026-12-01,,7,11
openrouter,gpt-5.1,,,,9,9
,house-model,house,,,1,2
,Claude-Opus-4.7,,,,2,3
,reseller/openai/gpt-4.1,,,,5,6
,gpt-5-mini-fast,,,,7,8
,eu.anthropic.claude-opus-5,,,,6,7
,o3-mini,,,,1,1
,o3-mini-high,,,,2,2
,anthropic/claude-next-9.1-20270101,,,,3,4
,house-v3,,,,1,1
vllm,glm-5,,,,0.1,0.2
,claude-sonet-5,,,,1,1
`

const modelAliasesConfig = `[model_aliases]
"Team-Default" = "claude-haiku-4.5"
"prod-profile" = "us.anthropic.claude-opus-4-8-fast"
"o1-mini" = "gpt-5"
"preview" = "claude-opus-99"
`

// Every expected amount is computed by hand from data/prices.csv, in millionths of a dollar.
func TestPricing(t *testing.T) {
	type counts = schema.Counts
	const equivalent, listed = "api-equivalent", "estimated-list-price"
	newCall := func(model string) counts { return counts{Model: model, InputTokens: 1000, OutputTokens: 100} }
	modify := func(c counts, change func(*counts)) counts { change(&c); return c }
	newRefusal := func(category string, outputTokens int64) counts {
		return counts{Model: "claude-haiku-4-5", InputTokens: 1000, OutputTokens: outputTokens, IsRefusal: true, RefusalCategory: category}
	}
	tests := []struct {
		name         string
		counts       counts
		at           string
		micros       float64 // -1 for unpriced
		mode, reason string
		uncovered    int64
	}{
		{name: "each bucket", micros: 3 + 20*0.3 + 300*3.75 + 4000*6 + 50000*15, mode: equivalent, counts: counts{
			Model: "claude-sonnet-4-5", InputTokens: 1, CacheReadTokens: 20, CacheWrite5mTokens: 300, CacheWrite1hTokens: 4000, OutputTokens: 50000,
		}},
		{name: "Bedrock regional route", counts: newCall("us.anthropic.claude-sonnet-4-5-20250929-v1:0"), micros: 4500 * 1.1, mode: equivalent},
		{name: "Bedrock global route", counts: newCall("global.openai.gpt-5.4"), micros: 4000, mode: equivalent},
		{name: "Bedrock without a route", counts: newCall("openai.gpt-5.4"), micros: 4000 * 1.1, mode: equivalent},
		{name: "Bedrock version without a revision", counts: newCall("jp.anthropic.claude-opus-4-6-v1[1m]"), micros: 7500 * 1.1, mode: equivalent},
		{name: "Bedrock model without a regional rate", counts: newCall("eu.anthropic.claude-sonnet-4-20250514-v1:0"), micros: 4500, mode: equivalent},
		{name: "Bedrock government route", counts: newCall("us-gov.anthropic.claude-haiku-4-5"), micros: -1, reason: "regional-price-not-modeled"},
		{name: "reasoning suffix", counts: newCall("gw/gpt-5.5-xhigh"), micros: 8000, mode: equivalent},
		{name: "reasoning suffix after a date", counts: newCall("claude-haiku-4-5-20251001-thinking"), micros: 1500, mode: equivalent},
		{name: "fast suffix", counts: newCall("gpt-5.4-high-fast"), micros: 2 * 4000, mode: equivalent},
		{name: "fast suffix and priority tier count once", counts: modify(newCall("gpt-5.4-fast"), func(c *counts) { c.ServiceTier = "priority" }), micros: 2 * 4000, mode: equivalent},
		{name: "fast suffix without a rate", counts: newCall("claude-haiku-4-5-fast"), micros: -1, reason: "speed-price-not-modeled"},
		{name: "model whose name ends in a suffix", counts: newCall("grok-4-fast"), micros: 250, mode: equivalent},
		{name: "longest name takes precedence", counts: newCall("x-ai/grok-4-fast-high"), micros: 250, mode: equivalent},
		{name: "first long-context step", counts: counts{Model: "qwen3-coder-plus", InputTokens: 128000, OutputTokens: 100}, micros: 128000*1.8 + 100*9, mode: equivalent},
		{name: "second long-context step", counts: counts{Model: "qwen3-coder-plus", InputTokens: 128001, OutputTokens: 100}, micros: 128001*3 + 100*15, mode: equivalent},
		{name: "last long-context step", counts: counts{Model: "qwen3-coder-plus", InputTokens: 1000, CacheReadTokens: 300000, OutputTokens: 100}, micros: 1000*6 + 300000*0.6 + 100*60, mode: equivalent},
		{name: "sum of calls has base rates", counts: counts{Model: "qwen3-coder-plus", InputTokens: 300000, IsSum: schema.Some(true)}, micros: 300000, mode: equivalent},
		{name: "local provider", counts: modify(newCall("glm-5"), func(c *counts) { c.Provider = "LMStudio" }), mode: "free"},
		{name: "local provider in a prefix", counts: newCall("ollama/gemma4:31b"), mode: "free"},
		{name: "cloud model of a local provider", counts: newCall("ollama/gpt-oss:120b-cloud"), micros: -1, reason: "model-not-in-catalog"},
		{name: "user row for a local provider", counts: modify(newCall("glm-5"), func(c *counts) { c.Provider = "vllm" }), micros: 120, mode: listed},
		{name: "free variant", counts: newCall("z-ai/glm-5:free"), mode: "free"},
		{name: "unbilled refusal", counts: newRefusal("cyber", 0), mode: "unbilled"},
		{name: "refusal without a category", counts: newRefusal("", 0), mode: "unbilled"},
		{name: "refusal in a billed category", counts: newRefusal("bio", 0), micros: 1000, mode: equivalent},
		{name: "refusal after output", counts: newRefusal("cyber", 10), micros: 1050, mode: equivalent},
		{name: "config alias", counts: newCall("team-default[1m]"), micros: 1500, mode: equivalent},
		{name: "config alias with multipliers", counts: newCall("prod-profile"), micros: 7500 * 2 * 1.1, mode: equivalent},
		{name: "config alias overrides the table", counts: newCall("o1-mini"), micros: 2250, mode: equivalent},
		{name: "config alias of an unknown model", counts: newCall("preview"), micros: -1, reason: "model-not-in-catalog"},
		{name: "user row with dots", counts: newCall("claude-opus-4-7-20260416"), micros: 2300, mode: equivalent},
		{name: "user row with a router prefix", counts: modify(newCall("gpt-4.1"), func(c *counts) { c.Provider = "reseller" }), micros: 5600, mode: listed},
		{name: "user row with a router prefix, behind a protocol name", counts: modify(newCall("reseller/openai/gpt-4.1"), func(c *counts) { c.Provider = "openai" }), micros: 5600, mode: equivalent},
		{name: "user row with a router prefix does not apply to the maker", counts: newCall("gpt-4.1"), micros: 2800, mode: equivalent},
		{name: "user row for fast mode is final", counts: newCall("gpt-5-mini-fast"), micros: 7800, mode: equivalent},
		{name: "user row for fast mode does not apply to standard speed", counts: newCall("gpt-5-mini"), micros: 450, mode: equivalent},
		{name: "user row for a regional route is final", counts: newCall("eu.anthropic.claude-opus-5"), micros: 6700, mode: equivalent},
		{name: "conflicting user row keeps its full name", counts: newCall("o3-mini-high"), micros: 2200, mode: equivalent},
		{name: "conflicting user row does not apply to other suffixes", counts: newCall("o3-mini-low"), micros: 1100, mode: equivalent},
		{name: "decorated user row for a new model", counts: newCall("us.anthropic.claude-next-9-1-v1:0"), micros: 3400 * 1.1, mode: equivalent},
		{name: "user row for one version", counts: newCall("gw/house-v3"), micros: 1100, mode: equivalent},
		{name: "another version is another model", counts: newCall("gw/house-v4"), micros: -1, reason: "model-not-in-catalog"},
		{name: "between peak hours", counts: newCall("deepseek-v4-pro"), at: "2026-12-28T04:00:00Z", micros: 858, mode: equivalent},
		{name: "weekend before the exemption", counts: newCall("deepseek-v4-pro"), at: "2026-08-22T01:00:00Z", micros: 2 * 858, mode: equivalent},
		{name: "peak hours on a Friday", counts: newCall("deepseek-v4-pro"), at: "2026-12-25T06:00:00Z", micros: 2 * 858, mode: equivalent},
		{name: "new default model", counts: newCall("claude-opus-5-6"), micros: 6000, mode: equivalent},
		{name: "Vertex", counts: newCall("claude-opus-4-8@default"), micros: 7500, mode: equivalent},
		{name: "a router's prefix names the provider", counts: newCall("anthropic/Claude-Opus-4.8"), micros: 7500, mode: listed},
		{name: "context suffix", counts: newCall("claude-opus-5-5[1m]"), micros: 6000, mode: equivalent},
		{name: "a dated model with its own price", counts: newCall("openai/gpt-4o-2024-05-13"), micros: 6500, mode: listed},
		{name: "an unlisted date", counts: newCall("gpt-5.1-codex-2026-01-01"), micros: 2250, mode: equivalent},
		{name: "similar model is not used", counts: newCall("claude-opus-5-9"), micros: -1, reason: "model-not-in-catalog"},
		{name: "no model", counts: newCall(""), micros: -1, reason: "model-unknown"},
		{name: "no time", counts: newCall("gpt-5"), at: "none", micros: -1, reason: "event-time-unknown"},
		{name: "before the first price", counts: newCall("deepseek-chat"), at: "2025-01-01T00:00:00Z", micros: -1, reason: "no-exact-provider-model-date-rule"},
		{name: "the old price", counts: newCall("gpt-5.6"), at: "2026-08-20T23:59:59Z", micros: 8000, mode: equivalent},
		{name: "the new price", counts: newCall("gpt-5.6"), at: "2026-08-21T00:00:00Z", micros: 6000, mode: equivalent},
		{name: "at the threshold", counts: counts{Model: "claude-sonnet-4-5", CacheReadTokens: 200000, OutputTokens: 100}, micros: 61500, mode: equivalent},
		{name: "above the threshold", counts: counts{Model: "claude-sonnet-4-5", InputTokens: 1, CacheReadTokens: 200000, OutputTokens: 100}, micros: 2*60003 + 1.5*1500, mode: equivalent},
		{name: "peak prompt of several passes", counts: counts{
			Model: "claude-sonnet-4-5", CacheReadTokens: 300000, PeakPromptTokens: schema.Some[int64](150000),
		}, micros: 90000, mode: equivalent},
		{name: "fast, in the US, with searches", counts: modify(newCall("claude-opus-4-8"), func(c *counts) {
			c.Speed, c.InferenceRegion, c.WebSearchRequests = "fast", "us", 2
		}), micros: 7500*2*1.1 + 20000, mode: equivalent},
		{name: "fast without a rate", counts: modify(newCall("claude-haiku-4-5"), func(c *counts) { c.Speed = "fast" }), micros: -1, reason: "speed-price-not-modeled"},
		{name: "another region", counts: modify(newCall("claude-haiku-4-5"), func(c *counts) { c.InferenceRegion = "eu" }), micros: -1, reason: "regional-price-not-modeled"},
		{name: "no region", counts: modify(newCall("claude-haiku-4-5"), func(c *counts) { c.InferenceRegion = "not_available" }), micros: 1500, mode: equivalent},
		{name: "batch", counts: modify(newCall("claude-haiku-4-5"), func(c *counts) { c.ServiceTier = "batch" }), micros: 750, mode: equivalent},
		{name: "priority", counts: modify(newCall("gpt-5.5"), func(c *counts) { c.ServiceTier, c.Provider = "priority", "openai" }), micros: 20000, mode: listed},
		{name: "Anthropic's priority is not fast", counts: modify(newCall("claude-opus-4-8"), func(c *counts) { c.ServiceTier = "priority" }), micros: -1, reason: "service-tier-price-not-modeled"},
		{name: "peak hours", counts: newCall("deepseek-v4-pro"), at: "2026-12-28T09:59:00Z", micros: 2 * 858, mode: equivalent},
		{name: "peak hours on a weekend", counts: newCall("deepseek-v4-pro"), at: "2026-12-27T09:59:00Z", micros: 858, mode: equivalent},
		{name: "a write of unknown lifetime has a floor", counts: counts{Model: "claude-haiku-4-5", CacheWriteUnknownTokens: 400, OutputTokens: 100},
			micros: 1000, mode: equivalent, reason: "cache-write-ttl-unknown", uncovered: 400},
		{name: "single write rate outside Anthropic", counts: counts{Model: "gpt-6-sol", CacheWriteUnknownTokens: 400}, micros: 1000, mode: equivalent},
		{name: "a bucket without a rate", counts: modify(newCall("o1-pro"), func(c *counts) { c.CacheReadTokens = 50 }),
			micros: 210000, mode: equivalent, reason: "cache-read-price-missing", uncovered: 50},
		{name: "a gateway takes the maker's row", counts: modify(newCall("gpt-5"), func(c *counts) { c.Provider = "gateway" }), micros: 2250, mode: equivalent},
		{name: "list price takes precedence over logged cost", counts: modify(newCall("gpt-5"), func(c *counts) { c.ReportedCostUSD = schema.Some(9.0) }), micros: 2250, mode: equivalent},
		{name: "logged cost without a list price", counts: modify(newCall("new"), func(c *counts) { c.ReportedCostUSD = schema.Some(0.5) }), micros: 500000, mode: "reported"},
		{name: "a logged zero is no price", counts: modify(newCall("new"), func(c *counts) { c.ReportedCostUSD = schema.Some(0.0) }), micros: -1, reason: "model-not-in-catalog"},
		{name: "user row under a built-in alias", counts: newCall("claude-opus-4-1-20250805"), micros: 8100, mode: equivalent},
		{name: "built-in row before the user row begins", counts: newCall("claude-opus-4-1"), at: "2026-11-30T00:00:00Z", micros: 22500, mode: equivalent},
		{name: "user row for a reseller", counts: modify(newCall("gpt-5.1"), func(c *counts) { c.Provider = "OpenRouter" }), micros: 9900, mode: listed},
		{name: "user row for a reseller does not apply to the maker", counts: newCall("gpt-5.1"), micros: 2250, mode: equivalent},
		{name: "user row for a private model", counts: newCall("house"), micros: 1200, mode: equivalent},
	}

	l, batch := newLake(t), schema.NewBatch(schema.UsageEvents)
	for i, test := range tests {
		origin := schema.Attribution{
			OccurredAt: schema.ParseTime(cmp.Or(test.at, "2026-12-28T12:00:00Z")), SessionID: fmt.Sprintf("%03d", i), Scope: schema.ScopeMain,
		}
		batch.Add(schema.NewRow(&schema.UsageEvent{ID: schema.NewID(test.name), Attribution: origin, Counts: test.counts}))
	}
	w, err := lake.OpenWriter(t.Context(), l.dir, lake.WriterOptions{})
	requireNoError(t, err)
	_, err = w.Merge(lake.Batch{Source: "claude", Batch: batch})
	requireNoError(t, cmp.Or(err, w.Close()))
	configFile := filepath.Join(t.TempDir(), "config.toml")
	requireNoError(t, os.WriteFile(configFile, []byte(modelAliasesConfig), 0o600))
	requireNoError(t, os.WriteFile(filepath.Join(filepath.Dir(configFile), "prices.csv"), []byte(userPrices), 0o600))

	rows := queryRows[struct {
		Micros       float64
		Mode, Reason string
		Uncovered    int64
	}](l, `
		select coalesce(cost_usd * 1e6, -1) as micros, valuation_mode as mode, missing_reason as reason,
			case when cost_usd is null then covered_tokens else billing_tokens - covered_tokens end as uncovered
		from spend order by session_id`, "--config", configFile)
	if len(rows) != len(tests) {
		t.Fatalf("%d rows for %d calls", len(rows), len(tests))
	}
	for i, test := range tests {
		actual := rows[i]
		if math.Abs(actual.Micros-test.micros) > 1e-6 || actual.Mode != cmp.Or(test.mode, "unpriced") || actual.Reason != test.reason || actual.Uncovered != test.uncovered {
			t.Errorf("%s: actual %+v, expected %v %q %q %d", test.name, actual, test.micros, test.mode, test.reason, test.uncovered)
		}
	}
	if failingRows := queryRows[any](l, buildFailingRowsQuery(), "--config", configFile); len(failingRows) > 0 {
		t.Errorf("failing rows: %v", failingRows)
	}
	unmatched := queryRows[struct{ Name string }](l, "select name from unmatched_price_rows", "--config", configFile)
	if len(unmatched) != 1 || unmatched[0].Name != "claude-sonet-5" {
		t.Errorf("unmatched rows: actual %v, expected only claude-sonet-5", unmatched)
	}
}

func TestPricesUpdateImportsConfiguredCatalog(t *testing.T) {
	var requestCount atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requestCount.Add(1)
		fmt.Fprint(w, `{"anthropic": {"models": {"claude-next-9": {"cost": {"input": 2, "output": 10, "cache_write": 2.5}}}}}`)
	}))
	defer server.Close()
	configFile := filepath.Join(t.TempDir(), "config.toml")
	requireNoError(t, os.WriteFile(configFile, fmt.Appendf(nil, "price_catalog = %q", server.URL), 0o600))

	l := newLake(t)
	l.ingest(t.TempDir(), "--config", configFile)
	l.requireSuccess(ingestcmd.Program, "prices", "--update", "--config", configFile)
	type rates struct{ Input, Write, Output float64 }
	actual := queryRows[rates](l, "select input, cache_write_1h as write, output from prices where model = 'claude-next-9'", "--config", configFile)
	if expected := (rates{2, 4, 10}); len(actual) != 1 || actual[0] != expected {
		t.Errorf("actual %v, expected %v", actual, expected)
	}
	if requestCount.Load() != 1 {
		t.Errorf("actual %d requests, expected only that of --update", requestCount.Load())
	}
}
