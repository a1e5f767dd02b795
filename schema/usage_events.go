package schema

// UsageEvents is the table of model calls.
var UsageEvents = declareTable[UsageEvent]("usage_events", "logged model call")

// Provenance values state how token counts were obtained.
const (
	Reported = "reported"
	Derived  = "derived"
	Partial  = "partial"
)

// UsageEvent is one model call.
type UsageEvent struct {
	ID ID `col:"event_id" share:"plain" doc:"The key, derived from the call's content."`
	Attribution
	Labels
	Counts      `part:"counts"`
	Thinking    `part:"thinking"`
	OutputSizes `part:"output"`
	CacheMiss   `part:"cache_miss"`
	IngestMetadata
}

// Table implements Record.
func (*UsageEvent) Table() *Table { return UsageEvents }

// Labels holds what the client logged about the purpose and the settings of a call.
type Labels struct {
	Skill      string `col:"skill" share:"skill" doc:"The skill to which the client attributed the call."`
	MCPServer  string `col:"mcp_server" share:"server" doc:"The MCP server to which the client attributed the call."`
	Effort     string `col:"effort" enum:"none,off,minimal,low,medium,high,xhigh,max" doc:"The reasoning effort that was requested."`
	Entrypoint string `col:"entrypoint" enum:"cli,sdk-cli,sdk-ts,sdk-py,claude-vscode,claude-desktop,codex_cli_rs,codex_exec,codex_vscode,Codex Desktop" doc:"The interface through which the agent was run, such as cli or claude-vscode."`
}

// Counts holds the billed quantities of a call. Streaming logs repeat a call as its
// output grows, so the record with the most output wins; of two observations of
// that record, the newer parser's wins, even if it counts less.
type Counts struct {
	Model                   string       `col:"model" share:"model" doc:"The model, as logged."`
	Provider                string       `col:"provider" share:"provider" doc:"The provider, as logged; null if the log names none."`
	Provenance              string       `col:"provenance" enum:"reported,derived,partial" doc:"reported if the counts were read directly, derived if differenced from totals, partial if the log omits some."`
	InputTokens             int64        `col:"input_tokens" max:"1e8" doc:"Input that was neither read from cache nor written to it."`
	CacheReadTokens         int64        `col:"cache_read_tokens" max:"1e8" doc:"Input read from cache."`
	CacheWrite5mTokens      int64        `col:"cache_write_5m_tokens" max:"1e8" doc:"Input written to the five-minute cache."`
	CacheWrite1hTokens      int64        `col:"cache_write_1h_tokens" max:"1e8" doc:"Input written to the one-hour cache."`
	CacheWriteUnknownTokens int64        `col:"cache_write_unknown_tokens" max:"1e8" doc:"Input written to a cache whose lifetime is not logged."`
	OutputTokens            int64        `col:"output_tokens" max:"1e8" doc:"Output, reasoning included."`
	ReasoningTokens         Opt[int64]   `col:"reasoning_tokens" max:"1e8" doc:"The part of the output spent on reasoning; null if not reported."`
	OutputIsLowerBound      bool         `col:"output_is_lower_bound" rank:"-3" doc:"True if the log holds only an early count of the output."`
	PeakPromptTokens        Opt[int64]   `col:"peak_prompt_tokens" max:"1e8" doc:"The largest prompt, where one response took several passes; otherwise null."`
	WebSearchRequests       int64        `col:"web_search_requests" max:"1e4" doc:"Searches that the provider ran, each with a fee."`
	ServiceTier             string       `col:"service_tier" enum:"standard,default,auto,batch,flex,priority,fast,ultrafast,scale" doc:"The service tier, as logged."`
	Speed                   string       `col:"speed" enum:"standard,fast" doc:"The speed setting, as logged."`
	InferenceRegion         string       `col:"inference_region" enum:"global,not_available,us,eu" doc:"The inference region, as logged."`
	IsRefusal               bool         `col:"is_refusal" rank:"-4" doc:"True if the model declined the request. The tokens are as logged, whether or not they were billed."`
	RefusalCategory         string       `col:"refusal_category" enum:"cyber,cryptanalysis,bio,frontier_llm,reasoning_extraction,general_harms" doc:"The category of a refusal, as logged; null if none was logged."`
	ReportedCostUSD         Opt[float64] `col:"reported_cost_usd" max:"1e4" doc:"The client's own estimate of the cost."`
	LoggedOutput            int64        `col:"logged_output" rank:"-1" doc:"The record's own output count, unmodified, or the total of a record that grows as a whole; it orders the observations of a call."`
	CountsParserVersion     Opt[int64]   `col:"counts_parser_version" stamp:"parser" rank:"-2" doc:"The version of the parser that read the counts."`
	IsSum                   Opt[bool]    `col:"is_sum" doc:"True if the counts are the sum of several calls, which never gets long-context rates; null for a single call."`
}

// PromptTokens returns all the input of the call, cached or not.
func (c *Counts) PromptTokens() int64 {
	return c.InputTokens + c.CacheReadTokens + c.CacheWrite5mTokens + c.CacheWrite1hTokens + c.CacheWriteUnknownTokens
}

// Thinking counts a response's thinking blocks. They can arrive on several
// lines, so the highest count wins.
type Thinking struct {
	ThinkingBlocks        Opt[int64] `col:"thinking_blocks" rank:"-1" doc:"Thinking blocks in the response; null if the log cannot show them."`
	RedactedBlocks        Opt[int64] `col:"redacted_thinking_blocks" doc:"Thinking blocks with a signature and no text."`
	ThinkingLength        Opt[int64] `col:"thinking_length" doc:"The summed length of their signatures, or of their text where unsigned."`
	ThinkingParserVersion Opt[int64] `col:"thinking_parser_version" stamp:"parser" rank:"-2" doc:"The version of the parser that read the blocks."`
}

// NewEmptyThinking returns zero counts, for a response whose log format includes thinking blocks.
func NewEmptyThinking() Thinking {
	return Thinking{ThinkingBlocks: Some[int64](0), RedactedBlocks: Some[int64](0), ThinkingLength: Some[int64](0)}
}

// AddBlock adds one thinking block to counts initialized by NewEmptyThinking.
func (t *Thinking) AddBlock(textLength, signatureLength int64) {
	t.ThinkingBlocks.Value++
	if signatureLength == 0 {
		t.ThinkingLength.Value += textLength
		return
	}
	t.ThinkingLength.Value += signatureLength
	if textLength == 0 {
		t.RedactedBlocks.Value++
	}
}

// OutputSizes measures the visible output of a response. It can arrive on several lines, so the largest sizes win.
type OutputSizes struct {
	ProseBytes     Opt[int64] `col:"prose_bytes" rank:"-1" doc:"The size of the response's text, without reasoning and tool calls; null if the log cannot show it."`
	ToolInputBytes Opt[int64] `col:"tool_input_bytes" rank:"-2" doc:"The size of the arguments of its tool calls; null if the log cannot show it."`
}

// AddBlock adds the sizes of one content block.
func (s *OutputSizes) AddBlock(proseBytes, toolInputBytes int64) {
	s.ProseBytes, s.ToolInputBytes = Some(s.ProseBytes.Value+proseBytes), Some(s.ToolInputBytes.Value+toolInputBytes)
}

// CacheMiss is the API's own diagnosis of why a call missed the cache.
type CacheMiss struct {
	CacheMissReason   string     `col:"cache_miss_reason" enum:"model_changed,system_changed,tools_changed,messages_changed,previous_message_not_found,unavailable" doc:"The reason that the API gave for a cache miss, such as tools_changed; null if it gave none."`
	CacheMissedTokens Opt[int64] `col:"cache_missed_tokens" doc:"The API's estimate of the tokens that missed the cache."`
}
