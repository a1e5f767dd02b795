// Package sink is a loopback HTTP server that stands in for a model provider.
// It answers every model call with zero usage and never forwards a request.
package sink

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"

	"github.com/tokenlake/tokenlake/pipeline/measure/request"
)

const maxBodyBytes = 32 << 20

// Request is an unredacted HTTP request that has a body.
type Request struct {
	Sequence int64 // starts at 1
	Method   string
	URL      string // path and query
	Header   http.Header
	Kind     request.Kind
	Body     []byte
}

// ToolCall is a tool call in a reply.
type ToolCall struct {
	Namespace string // used by the Responses protocol only
	Name      string
	Arguments map[string]any
}

// Handler receives one request at a time and returns the tool calls of the reply.
// A reply without tool calls is the text DONE.
type Handler func(Request) []ToolCall

// Server is a running sink.
type Server struct {
	URL string

	httpServer *http.Server

	mutex        sync.Mutex // guards the fields below
	handler      Handler    // nil after Close
	requestCount int64
}

// Start listens on a free port of 127.0.0.1. handler may be nil.
func Start(handler Handler) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start the sink: %w", err)
	}
	s := &Server{URL: "http://" + listener.Addr().String(), handler: handler}
	s.httpServer = &http.Server{Handler: s}
	go s.httpServer.Serve(listener) //nolint:errcheck // returns ErrServerClosed after Close
	return s, nil
}

// Close stops the server. The handler is not called after Close returns.
func (s *Server) Close() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.handler = nil
	return s.httpServer.Close()
}

// ServeHTTP implements http.Handler.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// The sink is also the clients' proxy, so that requests for other hosts end here.
	if r.Method == http.MethodConnect || r.URL.IsAbs() && "http://"+r.URL.Host != s.URL {
		http.Error(w, "the measurement sink does not forward requests", http.StatusForbidden)
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if err != nil {
		http.Error(w, fmt.Sprintf("read a body of at most %d bytes: %v", maxBodyBytes, err), http.StatusRequestEntityTooLarge)
		return
	}
	kind := request.ClassifyPath(r.URL.Path)
	var toolCalls []ToolCall
	if len(body) > 0 {
		header := r.Header.Clone()
		header.Set("Host", r.Host)
		toolCalls = s.callHandler(Request{Method: r.Method, URL: r.URL.RequestURI(), Header: header, Kind: kind, Body: body})
	}

	var parameters struct {
		Model            string `json:"model"`
		Stream           bool   `json:"stream"`
		GenerationConfig struct {
			ResponseMIMEType string `json:"responseMimeType"`
		} `json:"generationConfig"`
	}
	_ = json.Unmarshal(body, &parameters) // a malformed body gets the default reply
	content := reply{model: parameters.Model, text: "DONE", toolCalls: toolCalls}
	if parameters.GenerationConfig.ResponseMIMEType == "application/json" {
		content.text = geminiRouterReply
	}

	switch encode, isModelCall := encoders[kind]; {
	case kind == request.AnthropicCountTokens:
		writeJSON(w, object{"input_tokens": 1})
	case !isModelCall:
		writeJSON(w, object{})
	case parameters.Stream || strings.HasSuffix(r.URL.Path, ":streamGenerateContent"):
		writeEvents(w, encode(content).events)
	default:
		writeJSON(w, encode(content).complete)
	}
}

func (s *Server) callHandler(r Request) []ToolCall {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.handler == nil {
		return nil
	}
	s.requestCount++
	r.Sequence = s.requestCount
	return s.handler(r)
}

func writeJSON(w http.ResponseWriter, value object) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprint(w, encodeJSON(value))
}

func writeEvents(w http.ResponseWriter, events []event) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, e := range events {
		if e.name != "" {
			fmt.Fprintf(w, "event: %s\n", e.name)
		}
		fmt.Fprintf(w, "data: %s\n\n", e.data)
	}
}
