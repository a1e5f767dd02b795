package schema

var (
	// LoggedBreaks is the table of the cache breaks that a client detected.
	LoggedBreaks = declareTable[LoggedBreak]("logged_breaks", "cache break that a client logged")
	// ChannelVerdicts is the table of a client's classification of each gateway.
	ChannelVerdicts = declareTable[ChannelVerdict]("channel_verdicts", "gateway that a client probed")
)

// LoggedBreak has no session ID. It records which part of the request changed, which token counts do not show.
type LoggedBreak struct {
	ID                      ID     `col:"break_id" share:"plain" doc:"The key, derived from the record's content."`
	OccurredAt              Time   `col:"occurred_at" doc:"When it was logged, to the second."`
	Model                   string `col:"model" share:"model" doc:"The model, as logged."`
	Categories              string `col:"categories" enum:"model,system_prompt,tool_order,tools,cache_policy,beta_headers,compact,ttl_expiry,server_fluctuation,prefix_break,message_history,unknown" doc:"The client's causes, such as system_prompt or ttl_expiry, joined by commas."`
	DropTokens              int64  `col:"drop_tokens" max:"1e8" doc:"The decrease in cache read tokens from the previous call."`
	PreviousCacheReadTokens int64  `col:"previous_cache_read_tokens" max:"1e8" doc:"The cache read tokens of the previous call."`
	CacheReadTokens         int64  `col:"cache_read_tokens" max:"1e8" doc:"The cache read tokens of the call that missed the cache."`
	EndpointHost            string `col:"endpoint_host" share:"host" doc:"The gateway that served it."`
	Verdict                 string `col:"verdict" enum:"trusted,untrusted,unknown" doc:"The client's classification of the gateway at that time: trusted, untrusted or unknown."`
	IngestMetadata
}

// Table implements Record.
func (*LoggedBreak) Table() *Table { return LoggedBreaks }

// ChannelVerdict is the latest verdict on whether a gateway reports its cache usage accurately.
type ChannelVerdict struct {
	ID           ID     `col:"channel_id" share:"secret" doc:"The key, derived from the gateway's name."`
	OccurredAt   Time   `col:"occurred_at" rank:"-1" doc:"When it was last probed, or else when the verdict's file was written."`
	EndpointHost string `col:"endpoint_host" share:"host" doc:"The gateway."`
	Verdict      string `col:"verdict" enum:"trusted,untrusted,unknown" doc:"trusted, untrusted or unknown."`
	IngestMetadata
}

// Table implements Record.
func (*ChannelVerdict) Table() *Table { return ChannelVerdicts }
