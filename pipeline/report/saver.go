package report

// SaverSummary is one token-saving tool's result for a period. Its amounts are estimates, and are never added to spend.
type SaverSummary struct {
	Name        string   `json:"name"`
	SavedTokens *int64   `json:"saved_tokens"`
	SavedUSD    *float64 `json:"saved_usd"`
	CostUSD     *float64 `json:"cost_usd"`
	NetUSD      *float64 `json:"net_usd"`
	// Confidence states the assumptions behind the figures and their reliability, in one or two sentences.
	Confidence string `json:"confidence"`
}
