package amp

import (
	"cmp"
	"errors"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

var toolClasses = transcript.ToolClasses{
	"Read": schema.ToolRead, "read_file": schema.ToolRead, "edit_file": schema.ToolEdit, "create_file": schema.ToolEdit,
	"apply_patch": schema.ToolEdit, "Grep": schema.ToolSearch, "Bash": schema.ToolShell, "shell_command": schema.ToolShell,
}

type thread struct {
	ID             string        `json:"id"`
	CreatedAtMs    source.Count  `json:"created"`
	OriginThreadID string        `json:"originThreadID"`
	ForkPointIndex *source.Count `json:"forkPointIndex"` // the position of the last copied message
	Messages       []message     `json:"messages"`
	Ledger         struct {
		Events []ledgerEvent `json:"events"`
	} `json:"usageLedger"`
	Env struct {
		Initial struct {
			Trees []struct {
				URI        string `json:"uri"`
				Repository struct {
					Ref string `json:"ref"`
				} `json:"repository"`
			} `json:"trees"`
			Platform struct {
				ClientVersion string `json:"clientVersion"`
			} `json:"platform"`
		} `json:"initial"`
	} `json:"env"`

	openCalls transcript.OpenToolCalls
	prompts   transcript.PromptTracker
}

type message struct {
	Role    string        `json:"role"`
	ID      *source.Count `json:"messageId"`
	Content []block       `json:"content"`
	Usage   usage         `json:"usage"`
	Meta    struct {
		SentAtMs source.Count `json:"sentAt"`
	} `json:"meta"`
}

type block struct {
	Type  string     `json:"type"`
	Text  source.Raw `json:"text"`
	ID    string     `json:"id"`
	Name  string     `json:"name"`
	Input source.Raw `json:"input"`

	ToolUseID string `json:"toolUseID"`
	Run       struct {
		Status string     `json:"status"`
		Result source.Raw `json:"result"` // a string, or a value that depends on the tool
	} `json:"run"`
}

func parseThread(file source.File, data []byte, out *source.Sink) error {
	var t thread
	err := source.Decode(data, &t)
	if errors.Is(err, source.ErrMalformed) {
		return err
	}
	if t.ID == "" {
		t.ID, _, _ = strings.Cut(filepath.Base(file.Path), ".")
	}
	attribution, inferences := t.newAttribution(), t.indexInferences()
	hasUsage := map[schema.ID]bool{}
	for index := range t.Messages {
		m := &t.Messages[index]
		messageKey := t.newMessageKey(m.ID, index)
		event := inferences[messageKey]
		attribution.OccurredAt = cmp.Or(
			schema.ParseTime(m.Usage.Timestamp), schema.ParseTime(event.Timestamp), schema.UnixMilli(m.Meta.SentAtMs.Int()), attribution.OccurredAt)
		// A fork that was truncated has its own messages at the positions of copies, but they are newer.
		attribution.IsCopy = t.ForkPointIndex != nil && int64(index) <= t.ForkPointIndex.Int() &&
			attribution.OccurredAt <= cmp.Or(attribution.LogStartedAt, attribution.OccurredAt)
		switch {
		case m.Role == "user":
			t.parseUserMessage(m, messageKey, attribution, out)
		case m.Role != "assistant", attribution.IsCopy && m.Usage.Timestamp == "": // such a copy has no key in common with its original
		default:
			hasUsage[messageKey] = t.parseResponse(m, messageKey, event, attribution, out)
		}
	}
	t.addLedgerCalls(hasUsage, out)
	return err
}

// newMessageKey identifies a message within its thread, by its position if it has no id.
func (t *thread) newMessageKey(id *source.Count, index int) schema.ID {
	if id == nil {
		return schema.NewID("amp-position", t.ID, schema.FormatInt(int64(index)))
	}
	return schema.NewID("amp-message", t.ID, schema.FormatInt(id.Int()))
}

func (t *thread) newAttribution() schema.Attribution {
	createdAt := schema.UnixMilli(t.CreatedAtMs.Int())
	attribution := schema.Attribution{
		OccurredAt: createdAt, LogStartedAt: createdAt, SessionID: t.ID, ParentSessionID: t.OriginThreadID,
		Scope: schema.ScopeMain, ClientVersion: t.Env.Initial.Platform.ClientVersion,
	}
	if trees := t.Env.Initial.Trees; len(trees) > 0 {
		attribution.Project, attribution.GitBranch = parseFileURI(trees[0].URI), strings.TrimPrefix(trees[0].Repository.Ref, "refs/heads/")
	}
	return attribution
}

var drivePathPattern = regexp.MustCompile(`^/([A-Za-z]:)`)

func parseFileURI(uri string) (path string) {
	parsed, err := url.Parse(uri)
	if err != nil {
		return ""
	}
	return drivePathPattern.ReplaceAllString(parsed.Path, "$1")
}

func (t *thread) parseUserMessage(m *message, messageKey schema.ID, attribution schema.Attribution, out *source.Sink) {
	text := transcript.JoinTextBlocks(m.Content, func(b *block) (string, source.Raw) { return b.Type, b.Text })
	if sentAtMs := m.Meta.SentAtMs.Int(); sentAtMs > 0 { // a fork's copy preserves it
		messageKey = schema.NewID("amp-prompt", schema.FormatInt(sentAtMs), schema.FormatInt(int64(len(text))))
	}
	t.prompts.AddPrompt(transcript.Prompt{ID: messageKey, Attribution: attribution, Text: text}, out)
	for i := range m.Content {
		if b := &m.Content[i]; b.Type == "tool_result" && b.Run.Status != "in-progress" {
			t.openCalls.AddResult(b.ToolUseID, b.toToolResult(attribution.OccurredAt), out)
		}
	}
}

// toToolResult measures the text of a shell or file result, and the JSON of any other.
func (b *block) toToolResult(at schema.Time) schema.ToolResult {
	var fields struct {
		Output   source.Raw   `json:"output"`
		Content  source.Raw   `json:"content"`
		ExitCode source.Count `json:"exitCode"`
	}
	if b.Run.Result.IsObject() {
		_ = source.Decode(b.Run.Result, &fields) // the schema depends on the tool
	}
	textBytes := int64(len(b.Run.Result))
	for _, text := range []source.Raw{b.Run.Result, fields.Output, fields.Content} {
		if text.IsString() {
			textBytes = text.TextBytes()
		}
	}
	return transcript.NewToolResult(at, textBytes, b.Run.Status != "done" || fields.ExitCode != 0)
}

// parseResponse adds the call and the tool calls of m. event is its ledger event, or the zero value.
func (t *thread) parseResponse(m *message, messageKey schema.ID, event ledgerEvent, attribution schema.Attribution, out *source.Sink) (hasUsage bool) {
	call := &schema.UsageEvent{ID: messageKey, Attribution: attribution, Counts: m.Usage.toCounts(event)}
	if m.Usage.Timestamp != "" {
		call.ID = m.Usage.newKey()
		if len(t.Ledger.Events) > 0 { // otherwise its event would count again if the message were removed
			out.Add(schema.NewRetraction(schema.UsageEvents, messageKey, attribution.OccurredAt))
		}
	}
	t.openCalls = t.openCalls[:0]
	for i, b := range m.Content {
		call.OutputSizes.AddBlock(b.Text.TextBytes(), int64(len(b.Input)))
		if b.Type == "tool_use" {
			key := newToolCallKey(b.ID, call.ID, i)
			t.openCalls.Add(b.ID, key)
			out.Add(toolClasses.NewToolCall(key, attribution, b.Name, b.Input))
		}
	}
	return call.PromptTokens()+call.OutputTokens > 0 && out.Add(call)
}

// newToolCallKey prefers the provider's id, because a response's key changes when its usage arrives.
func newToolCallKey(callID string, responseKey schema.ID, blockIndex int) schema.ID {
	if transcript.IsSequentialCallID(callID) {
		callID = responseKey.String() + " " + schema.FormatInt(int64(blockIndex))
	}
	return schema.NewToolCallID("amp", callID)
}
