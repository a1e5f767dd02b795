// Package redact replaces credentials, account identifiers and email addresses
// in captured requests with truncated hashes.
package redact

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

var (
	publicHeaderPattern = regexp.MustCompile(`^(accept.*|content-.*|host|user-agent|anthropic-version|anthropic-beta)$`)
	secretQueryPattern  = regexp.MustCompile(`(?i)([?&](?:key|api_key|apikey|access_token)=)([^&]*)`)
	emailPattern        = regexp.MustCompile(`[\w.%+-]+@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.[A-Za-z]{2,}`)
	// Only "sk-" requires a word boundary, because it ends words such as "task-".
	credentialPattern = regexp.MustCompile(`\bsk-[\w-]{10,}|gh[pour]_\w{20,}|ghs_[\w.-]{36,}|github_pat_\w{20,}|` +
		`AKIA[0-9A-Z]{16,}|xox[baprs]-[\w-]{10,}|AIza[\w-]{20,}|` +
		`-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*-----END [A-Z ]*PRIVATE KEY-----`)

	identifierKeys = []string{
		"user_id", "device_id", "account_uuid", "prompt_cache_key", "safety_identifier",
		"conversation_id", "session_id", "sessionId", "installation_id", "client_metadata",
	}
)

func hashValue(tag, value string, digitCount int) string {
	sum := sha256.Sum256([]byte(value))
	return "redacted:" + tag + ":" + hex.EncodeToString(sum[:])[:digitCount]
}

func hashSecret(value string) string { return hashValue("sha256", value, 12) }

// Text replaces the credentials and email addresses in text.
func Text(text string) string {
	text = credentialPattern.ReplaceAllStringFunc(text, func(match string) string { return hashValue("key", match, 8) })
	return emailPattern.ReplaceAllStringFunc(text, func(match string) string { return hashValue("email", match, 8) })
}

// Headers returns header with lowercase names, and hashes every value that is not on an allowlist.
func Headers(header http.Header) map[string]string {
	redacted := map[string]string{}
	for name, values := range header {
		name, value := strings.ToLower(name), strings.Join(values, ", ")
		if publicHeaderPattern.MatchString(name) {
			redacted[name] = Text(value)
		} else {
			redacted[name] = hashSecret(value)
		}
	}
	return redacted
}

// URL hashes the values of query parameters that hold credentials.
func URL(url string) string {
	return Text(secretQueryPattern.ReplaceAllStringFunc(url, func(parameter string) string {
		name, value, _ := strings.Cut(parameter, "=")
		return name + "=" + hashSecret(value)
	}))
}

// Body redacts a JSON body and preserves all other bytes, so that key order and sizes are unchanged.
// A body that is not valid JSON cannot be searched for identifiers, and becomes one hashed string.
func Body(body []byte) json.RawMessage {
	if !json.Valid(body) {
		return encodeString(hashSecret(string(body)))
	}
	r := bodyRewriter{input: body, decoder: json.NewDecoder(bytes.NewReader(body))}
	r.decoder.UseNumber()
	r.rewriteValue(false)
	return append(r.output, body[r.copiedBytes:]...)
}

// bodyRewriter copies input to output with replacements. input is valid JSON, so decoder cannot fail.
type bodyRewriter struct {
	input, output []byte
	copiedBytes   int64
	decoder       *json.Decoder
}

// rewriteValue consumes one value. In a tool schema, an identifier key names a parameter and is preserved.
func (r *bodyRewriter) rewriteValue(inToolSchema bool) {
	switch r.rewriteToken() {
	case json.Delim('['):
		for r.decoder.More() {
			r.rewriteValue(inToolSchema)
		}
		r.rewriteToken()
	case json.Delim('{'):
		for r.decoder.More() {
			if key, _ := r.rewriteToken().(string); !inToolSchema && slices.Contains(identifierKeys, key) {
				r.hashNextValue()
			} else {
				r.rewriteValue(inToolSchema || key == "tools")
			}
		}
		r.rewriteToken()
	}
}

// rewriteToken consumes and returns one token, and applies Text to a string.
func (r *bodyRewriter) rewriteToken() json.Token {
	start := r.decoder.InputOffset()
	token, _ := r.decoder.Token()
	if text, isString := token.(string); isString {
		if redacted := Text(text); redacted != text {
			r.replaceFrom(start+int64(bytes.IndexByte(r.input[start:], '"')), redacted)
		}
	}
	return token
}

func (r *bodyRewriter) hashNextValue() {
	var value json.RawMessage
	_ = r.decoder.Decode(&value)
	text := string(value)
	_ = json.Unmarshal(value, &text) // a string is hashed without its quotes
	r.replaceFrom(r.decoder.InputOffset()-int64(len(value)), hashSecret(text))
}

// replaceFrom writes text as a JSON string in place of the input from start to the decoder's offset.
func (r *bodyRewriter) replaceFrom(start int64, text string) {
	r.output = append(append(r.output, r.input[r.copiedBytes:start]...), encodeString(text)...)
	r.copiedBytes = r.decoder.InputOffset()
}

func encodeString(text string) []byte {
	encoded, _ := json.Marshal(text) // a string always encodes
	return encoded
}
