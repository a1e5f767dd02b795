package opencode

import (
	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/schema"
)

// usageSum is the usage of any number of calls. Its counts are disjoint, and output includes reasoning.
type usageSum struct {
	input, cacheRead, cacheWrite, output int64
	costUSD                              float64
}

// sum returns u as version 2 adds it to a session's total.
func (u usage) sum() usageSum {
	t := &u.Tokens
	return usageSum{t.Input.Int(), t.Cache.Read.Int(), t.Cache.Write.Int(), t.Output.Int() + t.Reasoning.Int(), u.CostUSD}
}

func (s *usageSum) add(other usageSum, sign int64) {
	s.input += sign * other.input
	s.cacheRead += sign * other.cacheRead
	s.cacheWrite += sign * other.cacheWrite
	s.output += sign * other.output
	s.costUSD += float64(sign) * other.costUSD
}

func (s *usageSum) countTokens() int64 { return s.input + s.cacheRead + s.cacheWrite + s.output }

// newClientTotal returns s as the counters of attribution.SessionID since startedAt, or nil if s is empty.
func (s *usageSum) newClientTotal(keyPrefix string, attribution schema.Attribution, startedAt schema.Time) *schema.ClientTotal {
	total := &schema.ClientTotal{
		Attribution: attribution, StartedAt: startedAt, CoversAllModels: true,
		InputTokens: max(0, s.input), CacheReadTokens: max(0, s.cacheRead), CacheWriteUnknownTokens: max(0, s.cacheWrite),
		OutputTokens: max(0, s.output), ReportedCostUSD: schema.Positive(s.costUSD),
	}
	total.SnapshotTokens = total.InputTokens + total.CacheReadTokens + total.CacheWriteUnknownTokens + total.OutputTokens
	if total.SnapshotTokens == 0 {
		return nil
	}
	total.ID = schema.NewID(keyPrefix, attribution.SessionID, schema.FormatInt(int64(startedAt)), schema.FormatInt(total.SnapshotTokens))
	return total
}

// emitDelegatedTurn adds a turn that sums calls in Claude Code's transcript of claudeSessionID.
// It is stored as a total, which SQL counts only if that transcript is not in the lake.
func (m *message) emitDelegatedTurn(claudeSessionID string) {
	attribution, sum := m.newAttribution(), m.usage.sum()
	attribution.SessionID, attribution.ParentSessionID, attribution.LogStartedAt = claudeSessionID, "", 0
	if total := sum.newClientTotal(m.session.sourceName+"-delegated", attribution, attribution.OccurredAt); total != nil {
		total.Model, total.LoggedBySource = m.model, "claude"
		m.session.out.Add(total)
	}
}

// treeTotal sums version 2's running totals over a top-level session and its
// subagents, because the lake attributes their calls to the top-level session.
type treeTotal struct {
	sum       usageSum
	updatedAt source.Count
	// hasV2Activity is false if the totals were only computed from version 1 messages by an upgrade.
	hasV2Activity bool
}

// addSession adds the total of s, after s.emitMessages.
//
// SQL subtracts the emitted calls from the result, so each message must contribute what
// was emitted for it. The client's figure differs for a delegated turn, for a version 1
// output count that includes reasoning, and for the copies in a version 1 fork.
func (t *treeTotal) addSession(s *session) {
	t.sum.add(s.total, 1)
	t.updatedAt = max(t.updatedAt, s.Time.Updated)
	hasV1Messages := false
	for _, m := range s.messages {
		if !m.isCopy() || s.forkSessionID == "" {
			t.sum.add(m.usage.sum(), -1)
		}
		if !m.isCopy() {
			t.sum.add(m.emittedUsage, 1)
		}
		t.updatedAt = max(t.updatedAt, m.time.Created)
		hasV1Messages = hasV1Messages || !m.isV2
		t.hasV2Activity = t.hasV2Activity || m.isV2 && m.usage != usage{}
	}
	t.hasV2Activity = t.hasV2Activity || !hasV1Messages
}

func (t *treeTotal) emit(sourceName, rootID string, root sessionRecord, out *source.Sink) {
	attribution := schema.Attribution{
		OccurredAt: convertTime(t.updatedAt), SessionID: rootID, ParentSessionID: root.forkSessionID, Scope: schema.ScopeMain,
		Project: root.Directory, ClientVersion: root.Version,
	}
	if total := t.sum.newClientTotal(sourceName+"-total", attribution, convertTime(root.Time.Created)); total != nil && t.hasV2Activity {
		out.Add(total)
	}
}
