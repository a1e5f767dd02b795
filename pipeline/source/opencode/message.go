package opencode

import (
	"cmp"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

const compactionAgent = "compaction"

// message is a message of any format, with what its parts have contributed so far.
type message struct {
	session *session
	file    string
	line    int64

	id               string
	time             timestamps
	provider, model  string
	agent            string
	workingDirectory string
	isV2             bool
	isUser           bool
	isInterrupted    bool
	endsCompaction   bool
	isDelegated      bool // Claude Code ran the turn
	claudeSessionID  string

	usage         usage
	steps         []stepUsage
	thinking      schema.Thinking
	outputSizes   schema.OutputSizes
	typedTexts    []string // written by the user
	injectedTexts []string // added by the client
	emittedUsage  usageSum
}

// isCopy reports whether a fork copied m from another session.
func (m *message) isCopy() bool {
	return m.time.Created != 0 && m.time.Created < m.session.Time.Created && convertTime(m.session.Time.Created).IsInValidRange()
}

func (m *message) newAttribution() schema.Attribution {
	s := m.session
	attribution := schema.Attribution{
		OccurredAt: convertTime(m.time.Created), SessionID: s.rootID, ParentSessionID: s.forkedFrom, Scope: schema.ScopeMain,
		Project: cmp.Or(s.Directory, m.workingDirectory), ClientVersion: s.Version, IsCopy: m.isCopy(),
	}
	if startedAt := convertTime(s.Time.Created); startedAt.IsInValidRange() {
		attribution.LogStartedAt = startedAt
	}
	if s.ParentID != "" {
		attribution.Scope, attribution.AgentID, attribution.AgentType = schema.ScopeSubagent, s.id, m.agent
	}
	return attribution
}

// formatIdentity returns the component that represents m in its rows' keys. Copies of m have the same one.
func (m *message) formatIdentity() string {
	if m.time.Created == 0 {
		return m.id
	}
	return schema.FormatInt(m.time.Created.Int())
}

// disambiguateKey returns the key for a row of m that is about to be added to table.
//
// contentKey is shared with the copies of m, but can also collide with a message
// that a parallel session created in the same millisecond. If so, the original
// takes a key that includes its session, and retracts contentKey to exclude its copies.
func (m *message) disambiguateKey(table *schema.Table, contentKey schema.ID) schema.ID {
	s := m.session
	createdAt := convertTime(m.time.Created)
	isOriginal := convertTime(s.Time.Created).IsInValidRange() && createdAt.IsInValidRange() && !m.isCopy()
	if !isOriginal || !s.mayShareTime(m.time.Created) {
		return contentKey
	}
	s.out.Add(schema.NewRetraction(table, contentKey, createdAt))
	return schema.NewID(s.sourceName+"-session", s.id, contentKey.String())
}

// emitEvents adds the rows that m contributes to the table messages.
func (m *message) emitEvents(prompts *transcript.PromptTracker) {
	attribution, out := m.newAttribution(), m.session.out
	isSubagent := attribution.AgentID != ""
	if isSubagent && attribution.IsCopy { // its keys would differ from the original's
		return
	}
	newKey := func(label string) schema.ID {
		key := schema.NewID(m.session.sourceName+"-message", label, m.formatIdentity(), attribution.AgentID)
		if isSubagent {
			return key
		}
		return m.disambiguateKey(schema.Messages, key)
	}
	if text := strings.Join(m.typedTexts, "\n"); text != "" {
		prompts.AddPrompt(transcript.Prompt{ID: newKey("typed"), Attribution: attribution, Text: text}, out)
	}
	if text := strings.Join(m.injectedTexts, "\n"); text != "" {
		prompts.AddPrompt(transcript.Prompt{ID: newKey("injected"), Attribution: attribution, Text: text, IsFramework: true}, out)
	}
	if m.isInterrupted {
		interruption := &schema.Message{ID: newKey("stopped"), Attribution: attribution, Kind: schema.KindInterruption}
		interruption.OccurredAt = cmp.Or(convertTime(m.time.Completed), attribution.OccurredAt)
		out.Add(interruption)
	}
	if m.endsCompaction {
		out.Add(&schema.Message{ID: newKey("compacted"), Attribution: attribution, Kind: schema.KindCompaction})
	}
}

var toolClasses = transcript.ToolClasses{
	"read": schema.ToolRead,
	"edit": schema.ToolEdit, "write": schema.ToolEdit, "multiedit": schema.ToolEdit, "patch": schema.ToolEdit, "apply_patch": schema.ToolEdit,
	"grep": schema.ToolSearch, "webfetch": schema.ToolSearch, "websearch": schema.ToolSearch, "codesearch": schema.ToolSearch,
	"bash": schema.ToolShell, "shell": schema.ToolShell,
}

// toolState has the fields of a tool call's state that all versions share.
type toolState struct {
	Status   string     `json:"status"`
	Input    source.Raw `json:"input"`
	Metadata struct {
		Exit source.Raw `json:"exit"`
	} `json:"metadata"`
}

type toolCall struct {
	id, name    string
	state       toolState
	start, end  source.Count
	resultBytes int64
}

func (m *message) emitToolCall(call toolCall) {
	status := call.state.Status
	hasEnded := status == "completed" || status == "error"
	m.session.hasRunningTool = m.session.hasRunningTool || !hasEnded
	if status == "pending" || status == "streaming" { // the arguments are incomplete
		return
	}
	m.outputSizes.AddBlock(0, int64(len(call.state.Input)))
	attribution := m.newAttribution()
	attribution.OccurredAt = cmp.Or(convertTime(call.start), attribution.OccurredAt)
	// Some providers reuse call ids, so an id is unique only within a message.
	key := m.disambiguateKey(schema.ToolCalls, schema.NewToolCallID(m.session.sourceName, m.formatIdentity()+" "+call.id))
	row := toolClasses.NewToolCall(key, attribution, call.name, call.state.Input)
	if hasEnded {
		exitCode := string(call.state.Metadata.Exit)
		isError := status == "error" || row.ToolClass == schema.ToolShell && exitCode != "" && exitCode != "0"
		row.ToolResult = transcript.NewToolResult(convertTime(call.end), call.resultBytes, isError)
	}
	m.session.out.Add(row)
}

// measureSignatures returns the size of the signatures in a reasoning block's provider
// metadata. Version 1 nests them under the provider's name, and version 2 does not.
func measureSignatures(metadata source.Raw, maxDepth int) (byteCount int64) {
	var fields map[string]source.Raw
	if maxDepth > 0 && metadata.IsObject() {
		_ = source.Decode(metadata, &fields) // the metadata has no fixed schema
	}
	for name, value := range fields {
		if name == "signature" || name == "redactedData" || name == "reasoningEncryptedContent" {
			byteCount += value.TextBytes()
		} else {
			byteCount += measureSignatures(value, maxDepth-1)
		}
	}
	return byteCount
}

func (m *message) addReasoning(text, metadata source.Raw) {
	transcript.AddThinkingBlock(&m.thinking, text, measureSignatures(metadata, 2))
}
