package measure

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/measure/pack"
	"github.com/tokenlake/tokenlake/pipeline/measure/request"
)

// CountTokensURL is Anthropic's token counter. Only tests change it.
var CountTokensURL = "https://api.anthropic.com/v1/messages/count_tokens"

// countTokens returns Anthropic's count of primary if the user opted in and the model is Anthropic's, and otherwise an estimate.
func (m *measurement) countTokens(ctx context.Context, primary *pack.Request, captures []pack.Capture) *pack.Tokens {
	estimate := int64(math.Round(float64(*primary.TotalChars) / m.CharsPerToken))
	tokens := &pack.Tokens{Tokens: &estimate, Basis: pack.BasisEstimate, Ratio: m.CharsPerToken}
	if m.CountTokensKey == "" || primary.Kind != request.AnthropicMessages || !strings.HasPrefix(primary.Model, "claude") {
		return tokens
	}
	index := slices.IndexFunc(captures, func(c pack.Capture) bool { return c.Sequence == *primary.Sequence })
	count, err := requestTokenCount(ctx, m.CountTokensKey, captures[index].Body)
	if err != nil {
		tokens.Basis, tokens.CountTokensError = pack.BasisCountFailed, err.Error()
		return tokens
	}
	return &pack.Tokens{Tokens: &count, Basis: pack.BasisExact}
}

func requestTokenCount(ctx context.Context, apiKey string, redactedBody json.RawMessage) (int64, error) {
	var fields struct {
		Model    json.RawMessage `json:"model"`
		System   json.RawMessage `json:"system,omitempty"`
		Tools    json.RawMessage `json:"tools,omitempty"`
		Messages json.RawMessage `json:"messages"`
	}
	if err := json.Unmarshal(redactedBody, &fields); err != nil {
		return 0, err
	}
	body, err := json.Marshal(fields)
	if err != nil {
		return 0, err
	}
	httpRequest, err := http.NewRequestWithContext(ctx, http.MethodPost, CountTokensURL, bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	httpRequest.Header = http.Header{"Content-Type": {"application/json"}, "Anthropic-Version": {"2023-06-01"}, "X-Api-Key": {apiKey}}
	httpClient := http.Client{
		Timeout: 30 * time.Second,
		// A redirect would send apiKey to another host.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := httpClient.Do(httpRequest)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return 0, fmt.Errorf("the token counter returned HTTP status %d", response.StatusCode)
	}
	var result struct {
		InputTokens int64 `json:"input_tokens"`
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&result); err != nil || result.InputTokens <= 0 {
		return 0, errors.New("the token counter's response has no positive input_tokens")
	}
	return result.InputTokens, nil
}
