package opencode

import (
	"cmp"
	"context"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/sqlite"
	"github.com/tokenlake/tokenlake/schema"
)

// v2Message has the fields of every type of row in the table session_message.
type v2Message struct {
	Time  timestamps `json:"time"`
	Agent string     `json:"agent"`
	Model struct {
		ID         string `json:"id"`
		ProviderID string `json:"providerID"`
	} `json:"model"`
	Content []v2Content `json:"content"`
	Text    source.Raw  `json:"text"`
	Status  string      `json:"status"`
	Outcome string      `json:"outcome"`
	usage
}

// v2Content is an item of a response: text, reasoning or a tool call.
type v2Content struct {
	Type   string     `json:"type"`
	ID     string     `json:"id"`
	Name   string     `json:"name"`
	Text   source.Raw `json:"text"`
	State  source.Raw `json:"state"` // a v2ToolState for a tool call, and otherwise provider metadata
	Time   timestamps `json:"time"`
	Native struct {
		SessionID string `json:"sessionID"`
	} `json:"native"`
}

type v2ToolState struct {
	toolState
	Content []struct {
		Text source.Raw `json:"text"`
	} `json:"content"`
	Error struct {
		Message source.Raw `json:"message"`
	} `json:"error"`
}

func (db *database) readV2Sessions(ctx context.Context) error {
	return sqlite.ForEachRow(ctx, db.tx, `
		select `+sessionColumns+`, cast(time_updated as integer), fork_session_id, cast(tokens_input as integer),
			cast(tokens_cache_read as integer), cast(tokens_cache_write as integer), cast(tokens_output + tokens_reasoning as integer),
			cast(cost as real)
		from session_v2`, nil, func(row sqlite.Row) {
		record := scanSession(row)
		costUSD, _ := row[11].(float64)
		record.Time.Updated, record.forkSessionID = source.Count(row.Int(5)), row.Text(6)
		record.total = usageSum{row.Int(7), row.Int(8), row.Int(9), row.Int(10), costUSD}
		db.sessions[row.Text(0)] = record
	})
}

// readV2Messages must follow readV1Messages. An upgrade copies version 1 messages under their
// ids, and the originals take precedence: the copies lack the total token count and the steps.
func (db *database) readV2Messages(ctx context.Context, sessions batch) error {
	// Late version 1 releases can mirror their messages to session_message under other ids.
	// Without session_v2, the table is authoritative only for the sessions of a version 2 prerelease.
	selected := batch{}
	for id, s := range sessions {
		if db.hasTable("session_v2") || len(s.messages) == 0 {
			selected[id] = s
		}
	}
	return db.forEachSessionRow(ctx, selected, "session_message", "id, type, cast(time_created as integer), cast(data as text)",
		func(s *session, row sqlite.Row) {
			var record v2Message
			if id := row.Text(0); s.messages[id] == nil && decodeRecord("session_message", row.JSON(3), &record, db.out) {
				record.Time.Created = cmp.Or(record.Time.Created, source.Count(row.Int(2)))
				s.addV2Message(id, row.Text(1), &record)
			}
		})
}

func (s *session) addV2Message(id, messageType string, record *v2Message) {
	m := s.addMessage(&message{
		id: id, isV2: true, time: record.Time, provider: record.Model.ProviderID, model: record.Model.ID, agent: record.Agent,
		usage: record.usage,
	})
	switch messageType {
	case "user":
		m.typedTexts = []string{strings.Clone(record.Text.Text())}
	case "synthetic", "system", "skill":
		m.injectedTexts = []string{strings.Clone(record.Text.Text())}
	case "idle":
		m.isInterrupted = record.Outcome == "interrupted"
	case "compaction":
		// A compaction without a model is an upgrade's copy of a version 1 compaction, at another time.
		m.agent, m.endsCompaction = compactionAgent, record.Status == "completed" && m.model != ""
	case "assistant":
		m.thinking, m.isDelegated = schema.NewEmptyThinking(), m.provider == "claude-agent"
		for i := range record.Content {
			m.addV2Content(&record.Content[i])
		}
	}
}

// readV2Parts reads the table session_part, which holds a response's content until its turn ends.
func (db *database) readV2Parts(ctx context.Context, sessions batch) error {
	return db.forEachSessionRow(ctx, sessions, "session_part", "message_id, type, call_id, cast(data as text)",
		func(s *session, row sqlite.Row) {
			content := v2Content{Type: row.Text(1), ID: row.Text(2)}
			m := s.messages[row.Text(0)]
			// Reasoning is counted from the message alone, because a block can be in both tables.
			if m != nil && decodeRecord("session_part", row.JSON(3), &content, db.out) && (m.isDelegated || content.Type == "tool") {
				m.addV2Content(&content)
			}
		})
}

func (m *message) addV2Content(content *v2Content) {
	switch {
	case m.isDelegated: // Claude Code's transcript has the tool calls and the reasoning
		m.claudeSessionID = cmp.Or(strings.Clone(content.Native.SessionID), m.claudeSessionID)
	case content.Type == "text":
		m.outputSizes.AddBlock(content.Text.TextBytes(), 0)
	case content.Type == "reasoning":
		m.addReasoning(content.Text, content.State)
	case content.Type == "tool":
		var state v2ToolState
		if !decodeRecord("tool state", content.State, &state, m.session.out) {
			return
		}
		resultBytes := state.Error.Message.TextBytes()
		for _, block := range state.Content {
			resultBytes += block.Text.TextBytes()
		}
		m.emitToolCall(toolCall{
			id: content.ID, name: content.Name, state: state.toolState,
			start: content.Time.Created, end: content.Time.Completed, resultBytes: resultBytes,
		})
	}
}
