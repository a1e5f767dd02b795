package request

import (
	"cmp"
	"regexp"
	"strings"
)

// Component is a category of prompt content. The values appear in packs and in the lake.
type Component string

// The components of a first request.
const (
	SystemPrompt     Component = "system_prompt"
	ToolSchemas      Component = "tool_schemas"
	Skills           Component = "skills"
	InstructionFiles Component = "instruction_files"
	ToolListings     Component = "tool_listings"
	HookContext      Component = "hook_context"
	Reminders        Component = "reminders"
	UserPrompts      Component = "user_prompts"
)

// Part is the size of everything in a request that has one component and name.
type Part struct {
	Component Component `json:"component"`
	Name      string    `json:"name,omitempty"`
	Chars     int64     `json:"chars"`
}

// maxMarkerBytes limits the text that a section's patterns see, which keeps Split linear.
const maxMarkerBytes = 1024

// maxNameBytes limits the name of a part.
const maxNameBytes = 128

var (
	// namePattern accepts identifiers only, so that a false match cannot copy a sentence into the lake.
	namePattern      = regexp.MustCompile(`^[\pL\pN_.:@-]+$`)
	mcpToolPattern   = regexp.MustCompile(`^mcp__(.+?)__`)
	nonToolNameChars = regexp.MustCompile(`[^\w-]`)
)

// Split returns the parts of r in order of appearance, and the names of the tools that r lists
// without a schema. The parts exclude JSON syntax and parameters, so their sum is below r.TotalChars.
func (r *Request) Split() (parts []Part, deferredTools []string) {
	s := splitter{indexes: map[Part]int{}, mcpServers: map[string]bool{}}
	for _, tool := range r.Tools {
		s.add(ToolSchemas, tool.Name, tool.Chars)
		s.registerMCPServer(tool.Name)
	}
	for _, text := range r.Texts {
		s.splitText(text)
	}
	return s.parts, s.deferredTools
}

type splitter struct {
	parts         []Part
	indexes       map[Part]int // into parts, keyed with Chars zero
	mcpServers    map[string]bool
	deferredTools []string
}

func (s *splitter) splitText(text Text) {
	outside := &section{component: text.defaultComponent}
	current, name, offset := outside, "", 0
	for line := range strings.Lines(text.Content) {
		window := text.Content[offset:min(offset+maxMarkerBytes, len(text.Content))]
		offset += len(line)
		if next, captured := findSectionStart(window, current, text.defaultComponent); next != nil {
			current, name = next, s.resolveName(next, captured, next.name)
		} else if captured, isItem := matchPattern(current.item, window); isItem {
			name = s.resolveName(current, captured, name)
		}
		s.add(current.component, name, measureText(line))
		if _, isEnd := matchPattern(cmp.Or(current.end, reminderEndPattern), window); isEnd {
			current, name = outside, ""
		}
	}
}

// findSectionStart returns the section that starts at window, or nil.
func findSectionStart(window string, current *section, defaultComponent Component) (next *section, captured string) {
	if current.end != nil {
		return nil, ""
	}
	for _, candidate := range sections {
		if captured, isStart := matchPattern(candidate.start, window); isStart && (!candidate.inMessagesOnly || defaultComponent != SystemPrompt) {
			return candidate, captured
		}
	}
	return nil, ""
}

// matchPattern returns the first group of pattern, if it has one. A nil pattern matches nothing.
func matchPattern(pattern *regexp.Regexp, window string) (captured string, isMatch bool) {
	if pattern == nil {
		return "", false
	}
	match := pattern.FindStringSubmatch(window)
	if len(match) > 1 {
		captured = match[1]
	}
	return captured, match != nil
}

// resolveName returns the part name for what in's patterns captured, or fallback if that is not a name.
func (s *splitter) resolveName(in *section, captured, fallback string) string {
	if captured == "" {
		return fallback
	}
	switch in.itemKind {
	case filePathItem:
		captured, fallback = captured[strings.LastIndexAny(captured, `/\`)+1:], ""
	case deferredToolItem:
		s.deferredTools = append(s.deferredTools, captured)
		captured, fallback = s.registerMCPServer(captured), in.name
	case mcpServerItem:
		if captured = nonToolNameChars.ReplaceAllString(captured, "_"); !s.mcpServers[captured] {
			return fallback
		}
	}
	if len(captured) > maxNameBytes || !namePattern.MatchString(captured) {
		return fallback
	}
	return captured
}

// registerMCPServer records and returns the server of toolName, which is "" for a built-in tool.
func (s *splitter) registerMCPServer(toolName string) string {
	server, _ := matchPattern(mcpToolPattern, toolName)
	s.mcpServers[server] = true
	return server
}

func (s *splitter) add(component Component, name string, chars int64) {
	key := Part{Component: component, Name: name}
	index, exists := s.indexes[key]
	if !exists {
		index, s.indexes[key] = len(s.parts), len(s.parts)
		s.parts = append(s.parts, key)
	}
	s.parts[index].Chars += chars
}
