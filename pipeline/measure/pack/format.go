// Package pack defines and writes the directory format of prefix measurements.
// It is subagent-tax's format, extended with components, subagents and deferred tools.
package pack

import "github.com/tokenlake/tokenlake/pipeline/measure/request"

// FormatName is the value of Report.Tool in every pack.
const FormatName = "subagent-tax"

// The names in a pack's root directory.
const (
	MarkerName   = ".subagent-tax-report"
	ReportName   = "report.json"
	ManifestName = "manifest.sha256"
)

// The subdirectories of a trial, which is HARNESS for trial 1 and HARNESS/trial-N after it.
const (
	CapturesDirectory  = "captures"  // the main agent's requests
	SubagentsDirectory = "subagents" // the first request of each subagent type
	OnDemandDirectory  = "on-demand" // a request from a second launch with every tool schema loaded
)

// The values with which Row.Status starts.
const (
	StatusOK           = "ok"
	StatusNotInstalled = "not installed"
	StatusUnmeasurable = "unmeasurable"
	StatusRefused      = "refused"
	StatusNoCapture    = "no capture"
	StatusSpawnFailed  = "spawn failed"
)

// The values of Tokens.Basis.
const (
	BasisExact       = "exact"
	BasisEstimate    = "est"
	BasisCountFailed = "est (count_tokens failed)"
)

// Report is the content of report.json.
type Report struct {
	Tool        string `json:"tool"`
	ToolVersion string `json:"tool_version"`
	Date        string `json:"date"`
	Basis       string `json:"basis"`
	Platform    struct {
		OS   string `json:"os"`
		Arch string `json:"arch"`
	} `json:"platform"`
	Prompt      string `json:"prompt"`
	Calibration struct {
		CharsPerToken float64 `json:"chars_per_token"`
	} `json:"calibration"`
	Repeat int64 `json:"repeat"`
	Rows   []Row `json:"rows"`
}

// Row is the outcome for one harness. With repeats, it describes the median trial.
type Row struct {
	Harness           string           `json:"harness"`
	Version           string           `json:"version,omitempty"`
	Status            string           `json:"status"`
	Reason            string           `json:"reason,omitempty"`
	Variant           string           `json:"variant,omitempty"`
	TouchesRealConfig bool             `json:"touches_real_config"`
	HarnessSaid       string           `json:"harness_said,omitempty"`
	HarnessSaidLast   string           `json:"harness_said_last,omitempty"`
	Trial             int64            `json:"trial,omitempty"`
	PickRule          string           `json:"pick_rule,omitempty"`
	Primary           *Request         `json:"primary"`
	SkippedCaptures   []SkippedCapture `json:"skipped_captures,omitempty"`
	Subagents         []Subagent       `json:"subagents,omitempty"`
	Tokens            *Tokens          `json:"tokens"`
	Trials            int64            `json:"trials,omitempty"`
	TrialsOK          int64            `json:"trials_ok,omitempty"`
	Spread            *Spread          `json:"spread,omitempty"`
}

// Request holds the sizes of a captured request. A report that was trimmed for publication may lack any of them.
type Request struct {
	Kind          request.Kind   `json:"kind"`
	Sequence      *int64         `json:"seq"`
	CapturedAt    string         `json:"ts,omitempty"`
	Model         string         `json:"model"`
	BodyBytes     *int64         `json:"body_bytes"`
	TotalChars    *int64         `json:"total_chars"`
	SystemChars   *int64         `json:"system_chars"`
	MessagesChars *int64         `json:"messages_chars"`
	ToolsCount    *int64         `json:"tools_count"`
	ToolsChars    *int64         `json:"tools_chars"`
	MCPToolsCount *int64         `json:"mcp_tools_count"`
	MCPToolsChars *int64         `json:"mcp_tools_chars"`
	Tools         []request.Tool `json:"tools"`
	Components    []request.Part `json:"components,omitempty"`
	DeferredTools []DeferredTool `json:"deferred_tools,omitempty"`
}

// DeferredTool is a tool that a request lists by name, and whose schema is loaded on demand.
type DeferredTool struct {
	Name        string `json:"name"`
	SchemaChars *int64 `json:"schema_chars"` // nil if the schema was not captured
}

// Subagent is the first request of one subagent type. Primary is nil if the subagent sent none.
type Subagent struct {
	AgentType string   `json:"agent_type"`
	Primary   *Request `json:"primary"`
}

// SkippedCapture is a model call that could not be measured.
type SkippedCapture struct {
	Sequence int64        `json:"seq"`
	Kind     request.Kind `json:"kind"`
	Error    string       `json:"error"`
}

// Tokens is the token count of a complete request.
type Tokens struct {
	Tokens           *int64  `json:"tokens"`
	Basis            string  `json:"basis"`
	Ratio            float64 `json:"ratio,omitempty"`
	CountTokensError string  `json:"count_tokens_error,omitempty"`
}

// Spread is the range of total_chars over the successful trials.
type Spread struct {
	MinChars    int64   `json:"min_chars"`
	MaxChars    int64   `json:"max_chars"`
	MedianChars int64   `json:"median_chars"`
	AllChars    []int64 `json:"all_chars"`
}
