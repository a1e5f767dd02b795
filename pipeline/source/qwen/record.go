package qwen

import (
	"cmp"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/schema"
)

// record is a line of a transcript or of a telemetry file.
type record struct {
	UUID       string `json:"uuid"`
	SessionID  string `json:"sessionId"`
	Timestamp  string `json:"timestamp"`
	Type       string `json:"type"`
	Subtype    string `json:"subtype"`
	Provenance string `json:"provenance"`
	Cwd        string `json:"cwd"`
	GitBranch  string `json:"gitBranch"`
	Version    string `json:"version"`
	AgentID    string `json:"agentId"`
	AgentName  string `json:"agentName"`
	ForkedFrom struct {
		SessionID string `json:"sessionId"`
	} `json:"forkedFrom"`

	Message struct {
		Parts []part `json:"parts"`
	} `json:"message"`
	ToolCallResult struct {
		Status  string     `json:"status"`
		Display source.Raw `json:"resultDisplay"` // a string, or an object that depends on the tool
	} `json:"toolCallResult"`
	SystemPayload struct {
		Event       event `json:"uiEvent"`
		Compression struct {
			OriginalTokens source.Count `json:"originalTokenCount"`
		} `json:"info"`
	} `json:"systemPayload"`
}

type part struct {
	Text source.Raw `json:"text"`
	Call *struct {
		ID        string     `json:"id"`
		Name      string     `json:"name"`
		Arguments source.Raw `json:"args"`
	} `json:"functionCall"`
	Result *struct {
		ID       string `json:"id"`
		Response struct {
			Output source.Raw `json:"output"`
			Error  source.Raw `json:"error"`
		} `json:"response"`
	} `json:"functionResponse"`
}

// event is a telemetry event.
type event struct {
	Name         string `json:"event.name"`
	PromptID     string `json:"prompt_id"`
	SubagentID   string `json:"subagent_id"`
	SubagentName string `json:"subagent_name"`

	Model          string        `json:"model"`
	PromptTokens   source.Count  `json:"input_token_count"`
	CachedTokens   source.Count  `json:"cached_content_token_count"`
	OutputTokens   source.Count  `json:"output_token_count"`
	ThoughtsTokens *source.Count `json:"thoughts_token_count"`
	TotalTokens    source.Count  `json:"total_token_count"`

	CallID        string        `json:"call_id"`
	FunctionName  string        `json:"function_name"`
	Arguments     source.Raw    `json:"function_args"`
	Status        string        `json:"status"`
	DurationMs    source.Count  `json:"duration_ms"`
	ContentLength *source.Count `json:"content_length"`
}

// findSubagentID returns "" in the main thread. A subagent's prompt id is SESSION#SUBAGENT#ROUND.
func (e *event) findSubagentID() string {
	if strings.Count(e.PromptID, "#") != 2 {
		return cmp.Or(e.SubagentID, e.SubagentName)
	}
	return cmp.Or(e.SubagentID, strings.Split(e.PromptID, "#")[1])
}

// convertCounts returns disjoint counts. Whether output includes reasoning depends on the
// provider's protocol, but total always does. total is 0 if the provider sent none.
func convertCounts(prompt, cached, output, total source.Count) schema.Counts {
	counts := schema.Counts{
		Provenance: schema.Reported, InputTokens: max(0, prompt.Int()-cached.Int()), CacheReadTokens: cached.Int(),
		OutputTokens: max(output.Int(), total.Int()-prompt.Int()),
	}
	counts.LoggedOutput = output.Int()
	return counts
}

func (r *record) getText() string {
	var texts []string
	for _, p := range r.Message.Parts {
		if p.Text.IsString() {
			texts = append(texts, p.Text.Text())
		}
	}
	return strings.Join(texts, "\n")
}

func extractPromptText(line []byte) string {
	var r record
	_ = source.Decode(line, &r) // an invalid line has no text
	return r.getText()
}

// hasFailed reports whether a tool_result record has an error status or a non-zero exit code.
func (r *record) hasFailed() bool {
	var display struct {
		ExitCode source.Count `json:"exitCode"`
	}
	if r.ToolCallResult.Display.IsObject() {
		_ = source.Decode(r.ToolCallResult.Display, &display) // only the shell has an exit code
	}
	return display.ExitCode != 0 || r.ToolCallResult.Status != "" && r.ToolCallResult.Status != "success"
}
