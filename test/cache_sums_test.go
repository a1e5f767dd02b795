package test

import (
	"cmp"
	"fmt"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/pipeline/report/audit"
	"github.com/tokenlake/tokenlake/schema"
)

// As single calls, the second and the third row would each be a cache break, and the second would have a large context.
func TestAggregatedCallsAreNotConversationTurns(t *testing.T) {
	t.Parallel()
	l, batch := newLake(t), schema.NewBatch(schema.UsageEvents)
	for i, counts := range []schema.Counts{
		{CacheWrite5mTokens: 150_000},
		{CacheWrite5mTokens: 250_000, IsSum: schema.Some(true)},
		{CacheWrite5mTokens: 160_000},
	} {
		counts.Model = "claude-opus-5"
		occurredAt := schema.ParseTime(fmt.Sprintf("2026-12-28T1%d:00:00Z", i))
		attribution := schema.Attribution{OccurredAt: occurredAt, SessionID: "s", Scope: schema.ScopeMain}
		batch.Add(schema.NewRow(&schema.UsageEvent{ID: schema.NewID(fmt.Sprint(i)), Attribution: attribution, Counts: counts}))
	}
	writer, err := lake.OpenWriter(t.Context(), l.dir, lake.WriterOptions{})
	requireNoError(t, err)
	_, err = writer.Merge(lake.Batch{Source: "claude", Batch: batch})
	requireNoError(t, cmp.Or(err, writer.Close()))

	actual := runJSONReport[audit.Report](l, "audit", "s")
	for _, cause := range actual.Causes {
		if cause.Name == "cache_breaks" || cause.Name == "large_context" {
			t.Errorf("unexpected cause %+v", cause)
		}
	}
	if turnCount := len(actual.Facts.Context); turnCount != 2 {
		t.Errorf("the audit has %d turns, expected 2", turnCount)
	}
}
