package opencode

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

// timestamps has the fields of every "time" object, in epoch milliseconds.
type timestamps struct {
	Created   source.Count `json:"created"`
	Updated   source.Count `json:"updated"`
	Completed source.Count `json:"completed"`
	Start     source.Count `json:"start"`
	End       source.Count `json:"end"`
}

func convertTime(epochMS source.Count) schema.Time { return schema.UnixMilli(epochMS.Int()) }

// sessionRecord is a session's file or row.
type sessionRecord struct {
	ParentID  string     `json:"parentID"` // the session that started this subagent
	Directory string     `json:"directory"`
	Version   string     `json:"version"`
	Time      timestamps `json:"time"`

	// Only version 2 has these fields.
	forkSessionID string
	total         usageSum
}

// session collects the messages of one session, in any format. Records are
// updated in place and refer to each other, so a session is always read in full.
type session struct {
	sessionRecord
	sourceName string
	id         string
	rootID     string // the top-level session; equal to id unless this is a subagent
	forkedFrom string
	messages   map[string]*message
	// hasRunningTool is true if a part may change without any change to its message.
	hasRunningTool bool
	// mayShareTime reports whether another session may have created a message at this time.
	mayShareTime func(created source.Count) bool
	out          *source.Sink
}

// findSessionFunc returns a session's record, or the zero value if id is unknown.
type findSessionFunc func(id string) sessionRecord

func newSession(sourceName, id string, findSession findSessionFunc, mayShareTime func(source.Count) bool, out *source.Sink) *session {
	record := findSession(id)
	return &session{
		sessionRecord: record, sourceName: sourceName, id: id, rootID: findRootID(id, record.ParentID, findSession),
		forkedFrom: record.forkSessionID, messages: map[string]*message{}, mayShareTime: mayShareTime, out: out,
	}
}

func findRootID(id, parentID string, findSession findSessionFunc) string {
	const maxDepth = 32 // terminates a cycle
	for depth := 0; parentID != "" && depth < maxDepth; depth++ {
		id, parentID = parentID, findSession(parentID).ParentID
	}
	return id
}

// decodeRecord reports an invalid record to out, and returns false if no field of target is usable.
// The skip reason includes recordType because each table has its own row ids.
func decodeRecord(recordType string, data []byte, target any, out *source.Sink) bool {
	err := source.Decode(data, target)
	if err != nil {
		out.Skip(fmt.Errorf("%s: %w", recordType, err))
	}
	return !errors.Is(err, source.ErrMalformed)
}

// addMessage registers the message that was just read, replacing any earlier version of it.
func (s *session) addMessage(m *message) *message {
	m.session, m.file, m.line = s, s.out.File, s.out.Line
	// Decoded strings alias their record, which can be large.
	for _, text := range []*string{&m.id, &m.provider, &m.model, &m.agent, &m.workingDirectory} {
		*text = strings.Clone(*text)
	}
	s.messages[m.id] = m
	return m
}

// findNewestCopyTime returns the creation time of the last message that was copied into s, or 0.
func (s *session) findNewestCopyTime() (created source.Count) {
	for _, m := range s.messages {
		if m.isCopy() {
			created = max(created, m.time.Created)
		}
	}
	return created
}

// emitMessages adds the calls and messages of s, once all of their parts have been read.
func (s *session) emitMessages() {
	var prompts transcript.PromptTracker
	var claudeSessionID string
	for _, m := range slices.SortedFunc(maps.Values(s.messages), func(a, b *message) int {
		return cmp.Or(cmp.Compare(a.time.Created, b.time.Created), strings.Compare(a.id, b.id))
	}) {
		s.out.File, s.out.Line = m.file, m.line
		m.emitEvents(&prompts)
		// A delegated turn without content belongs to the same transcript as the previous one.
		claudeSessionID = cmp.Or(m.claudeSessionID, claudeSessionID)
		if m.isDelegated && claudeSessionID != "" {
			m.emitDelegatedTurn(claudeSessionID)
		} else {
			m.emitCalls()
		}
	}
}
