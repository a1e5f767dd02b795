package clinetask

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

// entry is an element of a task's log. It has either Say or, if the user must approve it, Ask.
type entry struct {
	AtMS      source.Count `json:"ts"`
	Say       string       `json:"say"`
	Ask       string       `json:"ask"`
	Text      source.Raw   `json:"text"`
	IsPartial bool         `json:"partial"`
	ModelInfo struct {
		Provider string `json:"providerId"`
		Model    string `json:"modelId"`
	} `json:"modelInfo"`
	Condensation struct {
		CostUSD       float64      `json:"cost"`
		ContextTokens source.Count `json:"prevContextTokens"`
	} `json:"contextCondense"`
}

// decodeText decodes the JSON that the entry's text holds.
func (e *entry) decodeText(target any) error {
	return source.Decode([]byte(cmp.Or(e.Text.Text(), "{}")), target)
}

// task converts the log of one task to rows.
type task struct {
	Extension
	metadata
	id  string
	out *source.Sink

	prompts     transcript.PromptTracker
	lastRequest request
	total       schema.ClientTotal // of the entries so far
}

func (t *task) parse(_ source.File, data []byte, _ *source.Sink) error {
	var entries []entry
	err := source.Decode(data, &entries)
	if errors.Is(err, source.ErrMalformed) {
		return err
	}
	for i := range entries {
		switch e := &entries[i]; cmp.Or(e.Say, e.Ask) {
		case "api_req_started":
			err = cmp.Or(err, t.addRequest(e, entries[i+1:]))
		case "subagent_usage":
			err = cmp.Or(err, t.addSubagentUsage(e))
		case "deleted_api_reqs", "api_req_deleted":
			err = cmp.Or(err, t.addDeletedUsage(e))
		case "condense_context":
			t.addCondensation(e)
		case "task", "text":
			if i == 0 { // later texts are the model's
				t.addPrompt(e)
			}
		case "user_feedback":
			t.addPrompt(e)
		case "tool", "command", "use_mcp_server":
			t.addToolCall(e)
		}
	}
	return err
}

func (t *task) newKey(kind string, e *entry) schema.ID {
	return schema.NewID(t.SourceName+"-task-"+kind, t.id, schema.FormatInt(e.AtMS.Int()))
}

func (t *task) newAttribution(e *entry) schema.Attribution {
	return schema.Attribution{
		OccurredAt: schema.UnixMilli(e.AtMS.Int()), SessionID: t.id, ParentSessionID: t.parentTaskID,
		Scope: schema.ScopeMain, Project: t.project,
	}
}

func (t *task) addPrompt(e *entry) {
	t.prompts.AddPrompt(transcript.Prompt{ID: t.newKey("message", e), Attribution: t.newAttribution(e), Text: e.Text.Text()}, t.out)
}

var toolClasses = transcript.ToolClasses{
	"readFile": schema.ToolRead, "command": schema.ToolShell,
	"searchFiles": schema.ToolSearch, "codebaseSearch": schema.ToolSearch,
	"editedExistingFile": schema.ToolEdit, "newFileCreated": schema.ToolEdit, "appliedDiff": schema.ToolEdit,
	"searchAndReplace": schema.ToolEdit, "insertContent": schema.ToolEdit,
}

func (t *task) addToolCall(e *entry) {
	if e.IsPartial {
		return
	}
	name, arguments := cmp.Or(e.Say, e.Ask), source.Raw(e.Text.Text())
	if name == "command" {
		// Cline appends this marker to a command that needs approval.
		command := strings.TrimSuffix(e.Text.Text(), "REQ_APP")
		arguments, _ = json.Marshal(map[string]string{"command": command}) // strings always encode
	} else {
		var call struct {
			Tool       string `json:"tool"`
			ServerName string `json:"serverName"`
			ToolName   string `json:"toolName"`
		}
		_ = source.Decode(arguments, &call) // a call with invalid arguments is still a call
		if name = cmp.Or(call.Tool, name); call.ServerName != "" && call.ToolName != "" {
			name = "mcp__" + strings.ReplaceAll(call.ServerName, " ", "_") + "__" + call.ToolName
		}
	}
	t.out.Add(toolClasses.NewToolCall(t.newKey("tool", e), t.newAttribution(e), name, arguments))
}
