package sidcode

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/schema"
)

const unknownLabel = "unknown"

// breakRow is a line of the cache-break log.
type breakRow struct {
	DropTokens *source.Count `json:"dropTokens"`
	Previous   source.Count  `json:"previousCacheReadTokens"`
	Current    source.Count  `json:"currentCacheReadTokens"`
	Changes    []string      `json:"changes"`
	Categories []string      `json:"categories"`
	Trust      string        `json:"channelTrust"`
}

func (r *breakRow) newBreak(occurredAt schema.Time, model, host string) *schema.LoggedBreak {
	previous, current := r.Previous.Int(), r.Current.Int()
	return &schema.LoggedBreak{
		ID:         schema.NewID("sid-code-break", schema.FormatInt(int64(occurredAt)), model, schema.FormatInt(previous), schema.FormatInt(current)),
		OccurredAt: occurredAt, Model: model, Categories: r.joinCategories(),
		DropTokens: r.DropTokens.Int(), PreviousCacheReadTokens: previous, CacheReadTokens: current,
		EndpointHost: host, Verdict: sanitizeLabel(r.Trust),
	}
}

// recentBreaks holds the content keys of a file's last breaks. Parallel agents that
// share a prompt prefix can log breaks with the same second, model and token counts.
type recentBreaks []schema.ID

// allocateKey returns contentKey for its first occurrence, and adds an ordinal for each later one.
func (r *recentBreaks) allocateKey(contentKey schema.ID) schema.ID {
	const capacity = 64 // more than the breaks of any one second
	var ordinal int64
	for _, key := range *r {
		if key == contentKey {
			ordinal++
		}
	}
	*r = append((*r)[max(0, len(*r)+1-capacity):], contentKey)
	if ordinal == 0 {
		return contentKey
	}
	return schema.NewID("sid-code-break", contentKey.String(), schema.FormatInt(ordinal))
}

// changeMarkers classify the messages in rows that have no categories. The first match applies.
var changeMarkers = []struct{ text, category string }{
	{"模型变化", "model"},
	{"System prompt", "system_prompt"},
	{"工具顺序", "tool_order"},
	{"工具变化", "tools"},
	{"缓存策略", "cache_policy"},
	{"Beta headers", "beta_headers"},
	{"消息数量骤减", "compact"},
	{"TTL", "ttl_expiry"},
	{"服务端缓存波动", "server_fluctuation"},
	{"本地前缀 hash 变化", "prefix_break"},
}

func classifyChange(change string) string {
	for _, marker := range changeMarkers {
		if strings.Contains(change, marker.text) {
			return marker.category
		}
	}
	return unknownLabel
}

func (r *breakRow) joinCategories() string {
	texts, toCategory := r.Categories, sanitizeLabel
	if len(texts) == 0 {
		texts, toCategory = r.Changes, classifyChange
	}
	var categories []string
	for _, text := range texts {
		if category := cmp.Or(toCategory(text), unknownLabel); !slices.Contains(categories, category) {
			categories = append(categories, category)
		}
	}
	return cmp.Or(strings.Join(categories, ","), unknownLabel)
}

var labelPattern = regexp.MustCompile(`^[a-z_]{1,32}$`)

// sanitizeLabel returns text if it is an identifier, and otherwise "". This accepts
// the labels that later clients add, and keeps free text out of the lake.
func sanitizeLabel(text string) string {
	if labelPattern.MatchString(text) {
		return text
	}
	return ""
}

func parseVerdicts(file source.File, data []byte, out *source.Sink) error {
	var document struct {
		Channels map[string]struct {
			Verdict  string       `json:"verdict"`
			ProbedAt source.Count `json:"probedAt"`
		} `json:"channels"`
	}
	if err := source.Decode(data, &document); err != nil {
		return err
	}
	for _, host := range slices.Sorted(maps.Keys(document.Channels)) {
		channel := document.Channels[host]
		probedAt := convertEpochSeconds(channel.ProbedAt)
		if !probedAt.IsInValidRange() {
			probedAt = schema.NewTime(file.ModTime)
		}
		out.Add(&schema.ChannelVerdict{
			ID: schema.NewID("sid-code-channel", host), OccurredAt: probedAt, EndpointHost: host,
			Verdict: cmp.Or(sanitizeLabel(channel.Verdict), unknownLabel),
		})
	}
	return nil
}
