package kimi

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

// codeRecord is a line of Kimi Code.
type codeRecord struct {
	Type   string       `json:"type"`
	TimeMs source.Count `json:"time"`

	Model      string `json:"model"` // in a usage.record, the user's alias
	ModelAlias string `json:"modelAlias"`
	Kind       string `json:"kind"`
	UsageScope string `json:"usageScope"`
	Usage      usage  `json:"usage"`

	Input  transcript.Content `json:"input"`
	Origin struct {
		Kind string `json:"kind"`
	} `json:"origin"`
	Event struct {
		Type       string     `json:"type"`
		ToolCallID string     `json:"toolCallId"`
		Name       string     `json:"name"`
		Arguments  source.Raw `json:"args"`
		Result     struct {
			Output  transcript.Content `json:"output"`
			IsError bool               `json:"isError"`
		} `json:"result"`
	} `json:"event"`
}

// applySessionState sets the fields of attribution that state.json has. Rows are valid without them.
func applySessionState(stateJSON []byte, attribution *schema.Attribution) {
	var state struct {
		Cwd        string     `json:"cwd"`
		WorkDir    string     `json:"workDir"`
		CreatedAt  source.Raw `json:"createdAt"` // epoch milliseconds, or formerly an ISO timestamp
		ForkedFrom string     `json:"forkedFrom"`
	}
	if errors.Is(source.Decode(stateJSON, &state), source.ErrMalformed) {
		return
	}
	attribution.Project, attribution.ParentSessionID = cmp.Or(state.Cwd, state.WorkDir), state.ForkedFrom
	createdAtMs, _ := strconv.ParseInt(state.CreatedAt.JSON(), 10, 64) // 0 for a string
	if createdAt := cmp.Or(schema.UnixMilli(createdAtMs), schema.ParseTime(state.CreatedAt.Text())); createdAt.IsInValidRange() {
		attribution.LogStartedAt = createdAt
	}
}

// codeParser implements jsonl.Parser for one agent's log of Kimi Code.
type codeParser struct {
	ModelsByAlias   map[string]string `json:",omitempty"`
	LastRequestKind string            `json:",omitempty"`
	Events          eventTracker      `json:",omitzero"`

	attribution schema.Attribution
	record      codeRecord
}

func (p *codeParser) Parse(line *jsonl.Line, out *source.Sink) error {
	r := &p.record
	*r = codeRecord{}
	err := source.Decode(line.Bytes, r)
	attribution := p.attribution
	attribution.OccurredAt = schema.UnixMilli(r.TimeMs.Int())
	attribution.IsCopy = attribution.ParentSessionID != "" && attribution.OccurredAt < attribution.LogStartedAt
	switch event := &r.Event; {
	case errors.Is(err, source.ErrMalformed):
	case r.Type == "llm.request":
		p.recordRequest(r)
	case r.Type == "usage.record": // a step.end event repeats it
		p.addCall(r, attribution, out)
	case r.Type == "turn.prompt", r.Type == "turn.steer":
		isFramework := attribution.Scope == schema.ScopeMain && r.Origin.Kind != "" && r.Origin.Kind != "user"
		p.Events.addPrompt(r.Input.JoinText(), isFramework, attribution, line, out)
	case event.Type == "tool.call":
		p.Events.addToolCall(event.ToolCallID, event.Name, event.Arguments, attribution, out)
	case event.Type == "tool.result":
		p.Events.addToolResult(event.ToolCallID, event.Result.Output, event.Result.IsError, attribution, out)
	case r.Type == "context.apply_compaction":
		addCompaction(attribution, out)
	case r.Type == "": // not a record, so a type mismatch is an error
	default:
		return nil // other records reuse field names with other JSON types
	}
	return err
}

func (p *codeParser) recordRequest(r *codeRecord) {
	source.CopyIfChanged(&p.LastRequestKind, transcript.SanitizeName(r.Kind))
	if p.ModelsByAlias == nil {
		p.ModelsByAlias = map[string]string{}
	}
	if p.ModelsByAlias[r.ModelAlias] != r.Model {
		p.ModelsByAlias[strings.Clone(r.ModelAlias)] = strings.Clone(r.Model)
	}
}

// addCall adds a record of any scope. The scope "session" is a call outside a turn, and not a running total.
func (p *codeParser) addCall(r *codeRecord, attribution schema.Attribution, out *source.Sink) {
	if r.UsageScope != "" && r.UsageScope != "turn" {
		attribution.Scope, attribution.AgentType = schema.ScopeAuxiliary, transcript.SanitizeName(r.UsageScope)
		if r.UsageScope == "session" && p.LastRequestKind == "compaction" {
			attribution.AgentType = p.LastRequestKind
		}
	}
	model := cmp.Or(p.ModelsByAlias[r.Model], strings.TrimPrefix(r.Model, "kimi-code/"))
	r.Usage.addCall(schema.FormatInt(r.TimeMs.Int())+" "+r.Model, model, attribution, out)
}
