package claude

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

// responseTracker groups assistant lines into responses, and derives their keys.
//
// Gateways break the key (message id, prompt size) in two ways. Some reuse one id
// for every response, so the key of a reused id also includes the time of the
// response's first line, which forks preserve. Others log an estimated prompt size
// before the billed one, so the key of a superseded size is retracted.
type responseTracker struct {
	// Latest has the last response of each recently active thread, oldest first.
	Latest []*response `json:",omitempty"`
	// ReusedIDs are the ids that look unique, but that consecutive responses in this file share.
	ReusedIDs []string `json:",omitempty"`

	hasNewReusedID bool
}

// These limit the parser's state, and the time spent on each line.
const (
	maxTrackedThreads = 16
	maxReusedIDs      = 16
	maxListLength     = 8
)

// response is the state of a response whose lines are being parsed.
type response struct {
	Thread     string `json:",omitempty"`
	MessageID  string
	IsIDReused bool `json:",omitempty"`

	FirstLineAt schema.Time
	LastLineAt  schema.Time

	// PromptSizes has the billed prompt size first, then any other that a line has logged.
	PromptSizes  []int64 `json:",omitempty"`
	OutputTokens int64   `json:",omitempty"`
	StopReason   string  `json:",omitempty"`
	IsFinal      bool    `json:",omitempty"` // it has a stop reason and its final output count

	IsFollowedByUserLine bool `json:",omitempty"`
	IsFollowedByPrompt   bool `json:",omitempty"`

	LastLineUUID       string             `json:",omitempty"`
	OutputSizes        schema.OutputSizes `json:",omitzero"`
	Thinking           schema.Thinking
	FallbackCategories []string `json:",omitempty"` // the refusal category of each fallback block
}

// getThread identifies the conversation of a line. Version 1.0 logs subagents in the parent's file.
func (r *record) getThread() string {
	if r.IsSidechain {
		return cmp.Or(r.AgentID, "sidechain")
	}
	return ""
}

func (t *responseTracker) findIndex(r *record) int {
	thread := r.getThread()
	return slices.IndexFunc(t.Latest, func(latest *response) bool { return latest.Thread == thread })
}

func (t *responseTracker) observeUserLine(r *record) {
	if index := t.findIndex(r); index >= 0 {
		latest := t.Latest[index]
		latest.IsFollowedByUserLine = true
		latest.IsFollowedByPrompt = latest.IsFollowedByPrompt || r.isNewPrompt()
	}
}

// findResponse returns the response that an assistant line continues or starts.
func (t *responseTracker) findResponse(r *record, at schema.Time, counts *schema.Counts) *response {
	messageID := cmp.Or(r.Message.ID, r.RequestID, r.UUID, r.Timestamp)
	if index := t.findIndex(r); index >= 0 {
		if latest := t.Latest[index]; latest.MessageID == messageID {
			if latest.isContinuedBy(r, at, counts) {
				return latest
			}
			if !latest.IsIDReused && latest.isProofOfReuse(counts) && len(t.ReusedIDs) < maxReusedIDs {
				t.ReusedIDs, t.hasNewReusedID = append(t.ReusedIDs, latest.MessageID), true
			}
		}
		t.Latest = slices.Delete(t.Latest, index, index+1)
	} else if len(t.Latest) == maxTrackedThreads {
		t.Latest = slices.Delete(t.Latest, 0, 1)
	}
	started := &response{
		Thread: strings.Clone(r.getThread()), MessageID: strings.Clone(messageID), FirstLineAt: at, Thinking: schema.NewEmptyThinking(),
		IsIDReused: !isPresumedUnique(messageID) || slices.Contains(t.ReusedIDs, messageID),
	}
	t.Latest = append(t.Latest, started)
	return started
}

// isPresumedUnique reports whether messageID counts as unique until a file shows otherwise:
// it has the prefix of Anthropic's ids, or is a long and varied string that includes a digit.
func isPresumedUnique(messageID string) bool {
	const minLength, minDistinctBytes = 20, 10
	if strings.HasPrefix(messageID, "msg_") {
		return true
	}
	distinctBytes := slices.Compact(slices.Sorted(slices.Values([]byte(messageID))))
	return len(messageID) >= minLength && len(distinctBytes) >= minDistinctBytes && strings.ContainsAny(messageID, "0123456789")
}

// isContinuedBy reports whether a line with the same message id belongs to this response.
// A stop reason does not end a response, because current clients repeat it on every
// line. Nor does a tool result, because tools start while the response is streaming.
func (s *response) isContinuedBy(r *record, at schema.Time, counts *schema.Counts) bool {
	isSameSize := counts.PromptTokens() == 0 || slices.Contains(s.PromptSizes, counts.PromptTokens())
	switch {
	case isSameSize && s.FirstLineAt <= at && at <= s.LastLineAt: // the line is logged again
		return true
	case r.BlockIndex != nil:
		return r.BlockIndex.Int() > 0
	case s.IsFollowedByPrompt:
		return false
	case s.IsFinal && s.IsFollowedByUserLine:
		return isSameSize && counts.OutputTokens == s.OutputTokens && r.Message.StopReason == s.StopReason
	case isSameSize:
		return true
	case s.StopReason != "":
		return false
	case s.IsFollowedByUserLine: // either the billed size after an estimate, or an older client's next response
		return s.OutputTokens == 0 && counts.OutputTokens > 0 || !s.IsIDReused && r.Message.StopReason != ""
	default:
		return true
	}
}

// isProofOfReuse reports whether a line that does not continue this response is another call, and not a replay.
func (s *response) isProofOfReuse(counts *schema.Counts) bool {
	isOtherSize := counts.PromptTokens() > 0 && len(s.PromptSizes) > 0 && !slices.Contains(s.PromptSizes, counts.PromptTokens())
	return s.IsFinal && s.IsFollowedByPrompt || isOtherSize
}

// addLine updates the response from one of its lines. It reports whether counts has the
// billed prompt size, and returns the sizes that counts supersedes.
func (s *response) addLine(m *message, at schema.Time, counts *schema.Counts) (hasBilledSize bool, supersededSizes []int64) {
	for i := range m.Content {
		switch b := &m.Content[i]; {
		case b.Type == "thinking" || b.Type == "redacted_thinking":
			transcript.AddThinkingBlock(&s.Thinking, b.Thinking, b.Signature.TextBytes()+b.Data.TextBytes())
		case b.Type == "fallback" && len(s.FallbackCategories) < maxListLength:
			s.FallbackCategories = append(s.FallbackCategories, strings.Clone(decodeCategory(b.Trigger)))
		}
	}
	s.LastLineAt, s.IsFollowedByUserLine, s.IsFollowedByPrompt = max(s.LastLineAt, at), false, false
	size := counts.PromptTokens()
	if size+counts.OutputTokens == 0 {
		return false, nil
	}
	if !slices.Contains(s.PromptSizes, size) && len(s.PromptSizes) < maxListLength {
		s.PromptSizes = append(s.PromptSizes, size)
	}
	if counts.OutputTokens > s.OutputTokens || m.StopReason != "" && s.StopReason == "" {
		if len(s.PromptSizes) > 1 {
			supersededSizes = slices.DeleteFunc(s.PromptSizes, func(other int64) bool { return other == size })
			s.PromptSizes = []int64{size}
		}
		s.OutputTokens, s.StopReason = counts.OutputTokens, strings.Clone(m.StopReason)
		s.IsFinal = m.StopReason != "" && !counts.OutputIsLowerBound
	}
	return size == s.PromptSizes[0], supersededSizes
}

// newKey returns the response's key for a prompt size.
func (s *response) newKey(promptTokens int64) schema.ID {
	if s.IsIDReused {
		return schema.NewID(Name, s.MessageID, schema.FormatInt(promptTokens), schema.FormatInt(int64(s.FirstLineAt)))
	}
	return newUniqueIDKey(s.MessageID, promptTokens)
}

// newUniqueIDKey returns the key for a unique message id. Parser version 2 used it for every id.
func newUniqueIDKey(messageID string, promptTokens int64) schema.ID {
	return schema.NewID(Name, messageID, schema.FormatInt(promptTokens))
}
