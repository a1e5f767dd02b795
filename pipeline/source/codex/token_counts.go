package codex

import (
	"hash/maphash"
	"slices"
	"strconv"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/schema"
)

// usage is the provider's usage object. Input includes the cached tokens, and Output includes Reasoning.
type usage struct {
	Input      source.Count  `json:"input_tokens"`
	CacheRead  source.Count  `json:"cached_input_tokens"`
	CacheWrite source.Count  `json:"cache_write_input_tokens"`
	Output     source.Count  `json:"output_tokens"`
	Reasoning  *source.Count `json:"reasoning_output_tokens"`
}

// tokenCounts is a comparable form of usage.
type tokenCounts [5]int64

const (
	input = iota
	cacheRead
	cacheWrite
	output
	reasoning
)

func (u *usage) toTokenCounts() tokenCounts {
	return tokenCounts{u.Input.Int(), u.CacheRead.Int(), u.CacheWrite.Int(), u.Output.Int(), u.Reasoning.Opt().Value}
}

func (c tokenCounts) sumTokens() int64 { return c[input] + c[output] }

// String is part of row keys, so its format must not change.
func (c tokenCounts) String() string {
	text := make([]byte, 0, 64)
	for _, count := range c {
		text = append(strconv.AppendInt(text, count, 10), ',')
	}
	return string(text)
}

// subtractTotal returns the increase of the cumulative usage c. A decrease means that it restarted at zero.
func (c tokenCounts) subtractTotal(previous tokenCounts) tokenCounts {
	if c[input] < previous[input] || c[output] < previous[output] {
		return c
	}
	for i := range c {
		c[i] = max(c[i]-previous[i], 0)
	}
	return c
}

func (c tokenCounts) toCounts(hasReasoning bool) schema.Counts {
	read := min(c[cacheRead], c[input])
	written := min(c[cacheWrite], c[input]-read)
	return schema.Counts{
		Provenance: schema.Reported, InputTokens: c[input] - read - written, CacheReadTokens: read,
		CacheWriteUnknownTokens: written, OutputTokens: c[output], LoggedOutput: c[output],
		ReasoningTokens: schema.Opt[int64]{Value: min(c[reasoning], c[output]), Valid: hasReasoning},
	}
}

// countDeduplicator distinguishes the token_count events that are calls from repeated ones.
type countDeduplicator struct {
	Total, Last   tokenCounts   // of the latest token_count
	RecentRecords []tokenCounts `json:",omitempty"`

	// history maps a hash of each token_count to the key of its call, if it was one. It grows with the
	// file and is not saved: a parser that resumed from a checkpoint sets needsFullRead when it needs it.
	history                  map[uint64]schema.ID
	isResumed, needsFullRead bool
}

var historySeed = maphash.MakeSeed()

func (d *countDeduplicator) addRecord(counts tokenCounts) {
	const maxRecentRecords = 4
	d.RecentRecords = append(d.RecentRecords[max(len(d.RecentRecords)+1-maxRecentRecords, 0):], counts)
}

// addCount reports whether a token_count differs from the previous one and from the recent records.
func (d *countDeduplicator) addCount(total, last tokenCounts, followsOutput bool) bool {
	isRepeat, isIncrement := total == d.Total && last == d.Last, total.sumTokens() == d.Total.sumTokens()+last.sumTokens()
	d.Total, d.Last = total, last
	if isRepeat || last.sumTokens() == 0 || slices.Contains(d.RecentRecords, last) {
		return false
	}
	// After records, a count without a record either repeats an older record,
	// or is a call by an older client that resumed the thread.
	return len(d.RecentRecords) == 0 || isIncrement || followsOutput
}
