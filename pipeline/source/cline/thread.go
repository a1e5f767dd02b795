package cline

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

// manifest describes a session. Its usage totals include a fork's copies, and are not read.
type manifest struct {
	StartedAt string `json:"started_at"`
	Directory string `json:"cwd"`
	Metadata  struct {
		Git struct {
			Branch string `json:"branch"`
		} `json:"git"`
		Fork struct {
			ParentSessionID string `json:"forkedFromSessionId"`
		} `json:"fork"`
	} `json:"metadata"`
}

// messagesFile holds the conversation of a session's main agent or of one subagent.
type messagesFile struct {
	Agent     string `json:"agent"`
	SessionID string `json:"sessionId"`
	Origin    struct {
		Version        string `json:"version"`
		ParentThreadID string `json:"parentThreadId"`
		Subagent       string `json:"subagent"`
	} `json:"origin"`
	Messages []message `json:"messages"`
}

type message struct {
	ID        string       `json:"id"`
	Role      string       `json:"role"`
	AtMS      source.Count `json:"ts"`
	Content   source.Raw   `json:"content"` // a string, or an array of blocks
	ModelInfo struct {
		ID       string `json:"id"`
		Provider string `json:"provider"`
	} `json:"modelInfo"`
	Metrics struct {
		InputTokens      source.Count `json:"inputTokens"` // includes both cache counts
		OutputTokens     source.Count `json:"outputTokens"`
		CacheReadTokens  source.Count `json:"cacheReadTokens"`
		CacheWriteTokens source.Count `json:"cacheWriteTokens"`
		CostUSD          float64      `json:"cost"`
	} `json:"metrics"`
}

type block struct {
	Type      string     `json:"type"`
	Text      source.Raw `json:"text"`
	Thinking  source.Raw `json:"thinking"`
	Signature source.Raw `json:"signature"`
	ID        string     `json:"id"`
	Name      string     `json:"name"`
	Input     source.Raw `json:"input"`
	ToolUseID string     `json:"tool_use_id"`
	Content   source.Raw `json:"content"`
	IsError   bool       `json:"is_error"`
}

func (m *message) newKey(kind string) schema.ID {
	return schema.NewID(Name, kind, m.ID, schema.FormatInt(m.AtMS.Int()))
}

func (m *message) decodeBlocks() (blocks []block, err error) {
	if !m.Content.IsArray() {
		return []block{{Type: "text", Text: m.Content}}, nil
	}
	err = source.Decode(m.Content, &blocks)
	return blocks, err
}

// thread converts the messages of one file to rows.
type thread struct {
	attribution schema.Attribution // of the current message
	prompts     transcript.PromptTracker
	openCalls   map[string][]schema.ID // the rows of each tool call that awaits its result
	out         *source.Sink
}

func parseThread(data, manifestData []byte, out *source.Sink) error {
	var file messagesFile
	err := source.Decode(data, &file)
	if errors.Is(err, source.ErrMalformed) {
		return err
	}
	var session manifest
	_ = source.Decode(manifestData, &session) // the calls are valid without it
	t := thread{openCalls: map[string][]schema.ID{}, out: out, attribution: schema.Attribution{
		SessionID: file.SessionID, ParentSessionID: session.Metadata.Fork.ParentSessionID, Scope: schema.ScopeMain,
		Project: session.Directory, GitBranch: session.Metadata.Git.Branch, ClientVersion: file.Origin.Version,
	}}
	if startedAt := schema.ParseTime(session.StartedAt); startedAt.IsInValidRange() {
		t.attribution.LogStartedAt = startedAt
	}
	if file.Agent == "subagent" {
		t.attribution.SessionID = cmp.Or(file.Origin.ParentThreadID, file.SessionID)
		t.attribution.Scope, t.attribution.AgentID = schema.ScopeSubagent, cmp.Or(file.Origin.Subagent, file.SessionID)
	}
	for i := range file.Messages {
		m := &file.Messages[i]
		blocks, blocksErr := m.decodeBlocks()
		err = cmp.Or(err, blocksErr)
		t.attribution.OccurredAt = schema.UnixMilli(m.AtMS.Int())
		t.attribution.IsCopy = t.attribution.ParentSessionID != "" && t.attribution.OccurredAt < t.attribution.LogStartedAt
		switch m.Role {
		case "assistant":
			t.addResponse(m, blocks)
		case "user":
			t.addUserMessage(m, blocks)
		}
	}
	return err
}

func (t *thread) addResponse(m *message, blocks []block) {
	cacheRead, cacheWrite, output := m.Metrics.CacheReadTokens.Int(), m.Metrics.CacheWriteTokens.Int(), m.Metrics.OutputTokens.Int()
	event := &schema.UsageEvent{ID: m.newKey("call"), Attribution: t.attribution, Thinking: schema.NewEmptyThinking(), Counts: schema.Counts{
		Model: m.ModelInfo.ID, Provider: m.ModelInfo.Provider, Provenance: schema.Reported,
		InputTokens: max(0, m.Metrics.InputTokens.Int()-cacheRead-cacheWrite), CacheReadTokens: cacheRead, CacheWriteUnknownTokens: cacheWrite,
		OutputTokens: output, LoggedOutput: output, ReportedCostUSD: schema.Positive(m.Metrics.CostUSD),
	}}
	for i := range blocks {
		b := &blocks[i]
		event.OutputSizes.AddBlock(b.Text.TextBytes(), int64(len(b.Input)))
		switch b.Type {
		case "thinking":
			transcript.AddThinkingBlock(&event.Thinking, b.Thinking, b.Signature.TextBytes())
		case "tool_use":
			t.addToolCalls(b, event.ID, i)
		}
	}
	if event.PromptTokens()+output > 0 {
		t.out.Add(event)
	}
}

var promptStartPattern = regexp.MustCompile(`^<user_input[^<>]*>`)

func (t *thread) addUserMessage(m *message, blocks []block) {
	for i := range blocks {
		if blocks[i].Type == "tool_result" {
			t.addToolResults(&blocks[i])
		}
	}
	text := transcript.JoinTextBlocks(blocks, func(b *block) (string, source.Raw) { return b.Type, b.Text })
	text = strings.TrimSuffix(text[len(promptStartPattern.FindString(text)):], "</user_input>")
	t.prompts.AddPrompt(transcript.Prompt{ID: m.newKey("message"), Attribution: t.attribution, Text: text}, t.out)
}
