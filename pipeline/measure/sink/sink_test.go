package sink

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
)

func startServer(t *testing.T, handler Handler) *Server {
	server, err := Start(handler)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Close() })
	return server
}

func TestReplies(t *testing.T) {
	const stream, complete = `{"model":"m","stream":true}`, `{"model":"m"}`
	call := []ToolCall{{Namespace: "ns", Name: "spawn", Arguments: object{"a": 1}}}
	const encodedArguments = `"{\"a\":1}"`
	for name, c := range map[string]struct {
		path, body string
		calls      []ToolCall
		// expectedFragments must occur in the response in this order.
		expectedFragments []string
	}{
		"messages": {"/v1/messages?beta=true", complete, nil, []string{`[{"text":"DONE","type":"text"}]`, `"model":"m"`, `"end_turn"`, `"input_tokens":0`}},
		"messages stream": {"/v1/messages", stream, nil, []string{
			"event: message_start\ndata: ", "event: content_block_start", `{"text":"DONE","type":"text_delta"}`, "event: content_block_stop",
			`"end_turn"`, "event: message_stop\ndata: {\"type\":\"message_stop\"}\n\n",
		}},
		"messages call":        {"/v1/messages", complete, call, []string{`"input":{"a":1},"name":"spawn","type":"tool_use"`, `"stop_reason":"tool_use"`}},
		"messages stream call": {"/v1/messages", stream, call, []string{`"input":{},"name":"spawn"`, `"partial_json":` + encodedArguments, `"stop_reason":"tool_use"`}},
		"responses":            {"/v1/responses", complete, nil, []string{`"model":"m"`, `"text":"DONE","type":"output_text"`, `"completed"`, `"total_tokens":0`}},
		"responses stream": {"/v1/responses", stream, nil, []string{
			"event: response.created", "event: response.output_item.added", `"delta":"DONE"`, "event: response.output_item.done", "event: response.completed",
		}},
		"responses call":   {"/v1/responses", stream, call, []string{"output_item.done", encodedArguments, `"name":"spawn","namespace":"ns"`, "response.completed"}},
		"chat":             {"/v1/chat/completions", complete, nil, []string{`"finish_reason":"stop"`, `"message":{"content":"DONE"`, `"total_tokens":0`}},
		"chat stream":      {"/v1/chat/completions", stream, nil, []string{`"delta":{"content":"DONE"`, `"finish_reason":"stop"`, "data: [DONE]\n\n"}},
		"chat call":        {"/v1/chat/completions", stream, call, []string{encodedArguments + `,"name":"spawn"`, `"finish_reason":"tool_calls"`}},
		"gemini":           {"/v1beta/models/m:generateContent", "{}", nil, []string{`[{"text":"DONE"}]`, `"STOP"`, `"totalTokenCount":0`}},
		"gemini call":      {"/v1beta/models/m:streamGenerateContent?alt=sse", "{}", call, []string{"data: ", `"functionCall":{"args":{"a":1},"name":"spawn"}`}},
		"gemini router":    {"/v1beta/models/m:generateContent", `{"generationConfig":{"responseMimeType":"application/json"}}`, nil, []string{"complexity_score"}},
		"count tokens":     {"/v1/messages/count_tokens", complete, nil, []string{`{"input_tokens":1}`}},
		"unrecognized URL": {"/v1/models", "not JSON", nil, []string{"{}"}},
	} {
		t.Run(name, func(t *testing.T) {
			server := startServer(t, func(Request) []ToolCall { return c.calls })
			response, err := http.Post(server.URL+c.path, "application/json", strings.NewReader(c.body))
			if err != nil {
				t.Fatal(err)
			}
			defer response.Body.Close()
			body, _ := io.ReadAll(response.Body)
			pattern := "(?s)"
			for _, fragment := range c.expectedFragments {
				pattern += regexp.QuoteMeta(fragment) + ".*"
			}
			if !regexp.MustCompile(pattern).Match(body) {
				t.Errorf("expected %q in order, actual %s", c.expectedFragments, body)
			}
			expectsStream := c.body == stream || strings.Contains(c.path, "sse")
			if contentType := response.Header.Get("Content-Type"); (contentType == "text/event-stream") != expectsStream {
				t.Errorf("Content-Type is %s", contentType)
			}
		})
	}
}

func TestProxyRequestsAreRejected(t *testing.T) {
	server := startServer(t, func(r Request) []ToolCall {
		t.Errorf("the handler received %s", r.URL)
		return nil
	})
	proxyURL, _ := url.Parse(server.URL)
	decoyHandler := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the request was forwarded") })
	for _, decoy := range []*httptest.Server{httptest.NewServer(decoyHandler), httptest.NewTLSServer(decoyHandler)} {
		defer decoy.Close()
		httpClient := decoy.Client()
		httpClient.Transport.(*http.Transport).Proxy = http.ProxyURL(proxyURL)
		response, err := httpClient.Post(decoy.URL+"/v1/messages", "application/json", strings.NewReader("{}"))
		if err != nil { // a rejected CONNECT
			continue
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusForbidden {
			t.Errorf("%s: expected status 403, actual %d", decoy.URL, response.StatusCode)
		}
	}
}
