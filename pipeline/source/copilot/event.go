package copilot

import (
	"github.com/tokenlake/tokenlake/pipeline/source"
)

// event is a line of the CLI's event log. The schema of Data depends on Type.
type event struct {
	Type      string     `json:"type"`
	ID        string     `json:"id"`
	Timestamp string     `json:"timestamp"`
	AgentID   string     `json:"agentId"`
	Data      source.Raw `json:"data"`
}

// eventData has the fields of the event types that eventParser handles.
type eventData struct {
	// session.start and session.resume
	SessionID string `json:"sessionId"`
	Version   string `json:"copilotVersion"`
	Context   struct {
		Directory string `json:"cwd"`
		Branch    string `json:"branch"`
	} `json:"context"`

	// session.info
	InfoType string     `json:"infoType"`
	Message  source.Raw `json:"message"`

	// session.shutdown
	ModelMetrics map[string]modelMetrics `json:"modelMetrics"`
	Watermarks   source.Raw              `json:"usageAccountingWatermarks"`

	// session.usage_record
	Usage usage `json:"usage"`

	// model.model_call_success
	ModelCall struct {
		Model string `json:"model"`
	} `json:"modelCall"`
	ResponseUsage responseUsage `json:"responseUsage"`
	Charge        charge        `json:"copilotUsage"`

	// session.compaction_complete
	ContextTokens source.Count `json:"preCompactionTokens"`

	// user.message and assistant.message
	Content   source.Raw `json:"content"`
	APICallID string     `json:"apiCallId"`

	// subagent.started
	AgentName string `json:"agentName"`

	// tool.execution_start and tool.execution_complete
	ToolCallID string     `json:"toolCallId"`
	ToolName   string     `json:"toolName"`
	Arguments  source.Raw `json:"arguments"`
	IsSuccess  bool       `json:"success"`
	Result     struct {
		Content source.Raw `json:"content"`
	} `json:"result"`
	ShellExecution struct {
		ExitCode float64 `json:"exitCode"`
	} `json:"shellExecution"`
}

// responseUsage is usage in the format of OpenAI's chat completions, whatever the provider.
type responseUsage struct {
	PromptTokens  source.Count `json:"prompt_tokens"`
	PromptDetails struct {
		CacheReadTokens  source.Count `json:"cached_tokens"`
		CacheWriteTokens source.Count `json:"cache_creation_tokens"`
	} `json:"prompt_tokens_details"`
	CompletionTokens  source.Count `json:"completion_tokens"`
	CompletionDetails struct {
		ReasoningTokens *source.Count `json:"reasoning_tokens"`
	} `json:"completion_tokens_details"`
}

// toAuxiliaryUsage returns the usage of a model.model_call_success event.
func (d *eventData) toAuxiliaryUsage() *usage {
	r := &d.ResponseUsage
	return &usage{
		Model: d.ModelCall.Model, InputTokens: r.PromptTokens,
		CacheReadTokens: r.PromptDetails.CacheReadTokens, CacheWriteTokens: r.PromptDetails.CacheWriteTokens,
		OutputTokens: r.CompletionTokens, ReasoningTokens: r.CompletionDetails.ReasoningTokens, Charge: d.Charge,
	}
}
