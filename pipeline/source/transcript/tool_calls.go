package transcript

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/tokenlake/tokenlake/pipeline/shell"
	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/schema"
)

// ToolClasses maps an agent's tool names to tool classes such as schema.ToolRead.
type ToolClasses map[string]string

// Classify returns the class of the named tool, or schema.ToolOther.
func (c ToolClasses) Classify(name string) string { return cmp.Or(c[name], schema.ToolOther) }

// toolArguments has the argument names that agents use for a command and for a file path.
type toolArguments struct {
	Command       string `json:"command"`
	Cmd           string `json:"cmd"`
	Path          string `json:"path"`
	SnakeCasePath string `json:"file_path"`
	CamelCasePath string `json:"filePath"`
	AbsolutePath  string `json:"absolute_path"`
	NotebookPath  string `json:"notebook_path"`
}

// NewToolCall returns the row for a call of the named tool. arguments is the JSON
// object of its arguments, or nil if the log omits them.
func (c ToolClasses) NewToolCall(id schema.ID, attribution schema.Attribution, name string, arguments source.Raw) *schema.ToolCall {
	call := &schema.ToolCall{ID: id, Attribution: attribution, ToolName: SanitizeToolName(name), ToolClass: c.Classify(name)}
	call.InputHash = schema.HashInput(attribution.SessionID, arguments.JSON())
	if arguments == nil || call.ToolClass == schema.ToolOther || call.ToolClass == schema.ToolSearch {
		return call
	}
	var args toolArguments
	_ = source.Decode(arguments, &args) // a call with invalid arguments is still a call
	if call.ToolClass == schema.ToolShell {
		command := cmp.Or(args.Command, args.Cmd)
		call.Command = shell.Outline(command)
		call.InputHash = schema.HashInput(attribution.SessionID, command) // a retry rewords the description
	} else {
		path := cmp.Or(args.SnakeCasePath, args.CamelCasePath, args.AbsolutePath, args.NotebookPath, args.Path)
		call.PathHash = schema.HashPath(attribution.SessionID, path)
	}
	return call
}

// NewToolResult returns the result part of a tool call's row.
func NewToolResult(at schema.Time, textBytes int64, isError bool) schema.ToolResult {
	return schema.ToolResult{ResultAt: at, ResultBytes: schema.Some(textBytes), IsError: schema.Some(isError)}
}

// SanitizeToolName returns name, or "?" if it is not an identifier.
// In a malformed call, the name field can contain the arguments.
func SanitizeToolName(name string) string {
	isInvalid := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.:/", r)
	}
	if name == "" || strings.ContainsFunc(name, isInvalid) {
		return "?"
	}
	return name
}

// IsSequentialCallID reports whether callID is a counter, such as "call_0" or
// "functions.Bash:3", which some gateways restart in every session.
func IsSequentialCallID(callID string) bool { return len(callID) < 16 || strings.Contains(callID, ":") }

// OpenToolCalls maps the logged ids of the tool calls that await a result to their
// row keys, oldest first. It is part of a parser's state. It is needed where
// providers reuse call ids, so that a result alone does not determine the key.
type OpenToolCalls []openToolCall

type openToolCall struct {
	CallID string
	Key    schema.ID
}

// maxOpenToolCalls limits the state of a parser whose calls never get results.
const maxOpenToolCalls = 1000

// Add registers a call. callID may alias the line being parsed.
func (c *OpenToolCalls) Add(callID string, key schema.ID) {
	if len(*c) >= maxOpenToolCalls {
		*c = slices.Delete(*c, 0, 1)
	}
	*c = append(*c, openToolCall{strings.Clone(callID), key})
}

// Find returns the key of the oldest open call with callID.
func (c *OpenToolCalls) Find(callID string) (key schema.ID, ok bool) {
	if index := c.findIndex(callID); index >= 0 {
		return (*c)[index].Key, true
	}
	return key, false
}

// Remove is Find, and also unregisters the call.
func (c *OpenToolCalls) Remove(callID string) (key schema.ID, ok bool) {
	if index := c.findIndex(callID); index >= 0 {
		key, ok = (*c)[index].Key, true
		*c = slices.Delete(*c, index, index+1)
	}
	return key, ok
}

// AddResult adds result to the row of the oldest open call with callID, and unregisters that call.
func (c *OpenToolCalls) AddResult(callID string, result schema.ToolResult, out *source.Sink) {
	if key, ok := c.Remove(callID); ok {
		out.Add(&schema.ToolCall{ID: key, ToolResult: result})
	}
}

func (c *OpenToolCalls) findIndex(callID string) int {
	return slices.IndexFunc(*c, func(call openToolCall) bool { return call.CallID == callID })
}
