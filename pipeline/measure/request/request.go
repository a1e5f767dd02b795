// Package request measures the body of a model call in any of four wire protocols.
// Every size is the length of compact JSON in UTF-16 code units.
package request

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// Kind is the protocol of a request. The values appear in packs and in the lake.
type Kind string

// The kinds of request.
const (
	AnthropicMessages    Kind = "anthropic-messages"
	AnthropicCountTokens Kind = "anthropic-count-tokens"
	OpenAIChat           Kind = "openai-chat"
	OpenAIResponses      Kind = "openai-responses"
	Gemini               Kind = "gemini-generatecontent"
	Other                Kind = "other"
)

var kindsByPathSuffix = map[string]Kind{
	"/messages": AnthropicMessages, "/count_tokens": AnthropicCountTokens, "/chat/completions": OpenAIChat,
	"/responses": OpenAIResponses, ":generateContent": Gemini, ":streamGenerateContent": Gemini,
}

// ClassifyPath returns the kind of a request for the URL path.
func ClassifyPath(path string) Kind {
	for suffix, kind := range kindsByPathSuffix {
		if strings.HasSuffix(path, suffix) {
			return kind
		}
	}
	return Other
}

// Request is a parsed model call.
type Request struct {
	Model                                              string
	TotalChars, SystemChars, MessagesChars, ToolsChars int64
	Tools                                              []Tool
	// Texts holds the text blocks of the system prompt and the messages, without tool calls and tool results.
	Texts []Text
}

// Tool is a tool schema in a request.
type Tool struct {
	Name        string `json:"name"`
	Chars       int64  `json:"chars"`
	Namespace   string `json:"-"`
	Description string `json:"-"`
}

// Text is a text block in a request.
type Text struct {
	Content string
	// defaultComponent applies to the lines outside every recognized section.
	defaultComponent Component
}

var modelInURLPattern = regexp.MustCompile(`/models/([^:/?]+)`)

// Parse measures body, which must be valid JSON. It returns nil if kind is not a model call or body is not an object.
func Parse(kind Kind, url string, body json.RawMessage) (*Request, error) {
	fields := decodeObject(body)
	r := &Request{Model: decodeString(fields["model"]), TotalChars: measureJSON(body)}
	if match := modelInURLPattern.FindStringSubmatch(url); r.Model == "" && match != nil {
		r.Model = match[1]
	}
	var err error
	switch {
	case fields == nil:
		return nil, nil
	case kind == AnthropicMessages:
		err = r.addPrompt(fields["system"], fields["messages"], Reminders)
	case kind == OpenAIChat:
		err = r.addPrompt(nil, fields["messages"], SystemPrompt)
	case kind == OpenAIResponses:
		err = r.addPrompt(fields["instructions"], fields["input"], SystemPrompt)
	case kind == Gemini:
		r.addGeminiPrompt(fields)
	default:
		return nil, nil
	}
	if err = cmp.Or(err, r.addTools(kind, fields["tools"])); err != nil {
		return nil, err
	}
	return r, nil
}

// addPrompt adds the system prompt and the messages. Text in messages with a system role defaults to systemRoleComponent.
func (r *Request) addPrompt(system, messageArray jsonValue, systemRoleComponent Component) error {
	messages, err := decodeArray(messageArray)
	r.addTexts(system, SystemPrompt)
	var systemMessages, otherMessages []jsonValue
	for _, message := range messages {
		fields := decodeObject(message)
		switch role := decodeString(fields["role"]); {
		case decodeString(fields["type"]) == "additional_tools":
			err = cmp.Or(err, r.addAdditionalTools(fields["tools"]))
		case role == "system" || role == "developer":
			systemMessages = append(systemMessages, message)
			r.addTexts(fields["content"], systemRoleComponent)
		default:
			otherMessages = append(otherMessages, message)
			if role != "tool" {
				r.addTexts(fields["content"], UserPrompts)
			}
		}
	}
	r.SystemChars, r.MessagesChars = measureJSON(system)+measureArray(systemMessages), measureArray(otherMessages)
	return err
}

func (r *Request) addGeminiPrompt(fields jsonObject) {
	system := fields["systemInstruction"]
	if isNull(system) {
		system = fields["system_instruction"]
	}
	r.SystemChars, r.MessagesChars = measureJSON(system), measureJSON(fields["contents"])
	r.addTexts(decodeObject(system)["parts"], SystemPrompt)
	messages, _ := decodeArray(fields["contents"]) // the format measures contents of any type
	for _, message := range messages {
		r.addTexts(decodeObject(message)["parts"], UserPrompts)
	}
}

// addTexts adds content, which is a string or an array of blocks.
func (r *Request) addTexts(content jsonValue, defaultComponent Component) {
	texts := []string{decodeString(content)}
	blocks, _ := decodeArray(content)
	for _, block := range blocks {
		fields := decodeObject(block) // Codex passes a subagent's task as encrypted_content
		texts = append(texts, decodeString(fields["text"]), decodeString(fields["encrypted_content"]))
	}
	for _, text := range texts {
		if text != "" {
			r.Texts = append(r.Texts, Text{text, defaultComponent})
		}
	}
}

func (r *Request) addTools(kind Kind, toolArray jsonValue) error {
	entries, err := decodeArray(toolArray)
	for _, entry := range entries {
		if kind != Gemini {
			r.addTool(entry, "", findToolName(entry))
			continue
		}
		declarations, err := decodeArray(decodeObject(entry)["functionDeclarations"])
		if err != nil || declarations == nil { // a built-in tool, such as {"googleSearch": {}}
			r.addTool(entry, "", findFirstKey(entry))
		}
		for _, declaration := range declarations {
			r.addTool(declaration, "", decodeString(decodeObject(declaration)["name"]))
		}
	}
	return err
}

// addAdditionalTools adds the tools that Codex sends as an input item, and flattens their namespaces.
func (r *Request) addAdditionalTools(toolArray jsonValue) error {
	entries, err := decodeArray(toolArray)
	for _, entry := range entries {
		members, _ := decodeArray(decodeObject(entry)["tools"])
		name := findToolName(entry)
		if members == nil {
			r.addTool(entry, "", name)
		}
		for _, member := range members {
			r.addTool(member, name, findToolName(member))
		}
	}
	return err
}

func (r *Request) addTool(definition jsonValue, namespace, name string) {
	tool := Tool{Name: cmp.Or(name, "?"), Chars: measureJSON(definition), Namespace: namespace, Description: findToolField(definition, "description")}
	r.Tools, r.ToolsChars = append(r.Tools, tool), r.ToolsChars+tool.Chars
}

// findToolField returns a string field of a tool, which the Chat protocol nests under "function".
func findToolField(definition jsonValue, key string) string {
	fields := decodeObject(definition)
	return cmp.Or(decodeString(fields[key]), decodeString(decodeObject(fields["function"])[key]))
}

func findToolName(definition jsonValue) string {
	return cmp.Or(findToolField(definition, "name"), findToolField(definition, "type"))
}

// FindTool returns the first tool that has one of names.
func (r *Request) FindTool(names ...string) (Tool, bool) {
	for _, tool := range r.Tools {
		if slices.Contains(names, tool.Name) {
			return tool, true
		}
	}
	return Tool{}, false
}
