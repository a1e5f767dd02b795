package export

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/schema"
)

// The safe forms, which match no text that a person would type.
var (
	// idPattern matches a UUID or hexadecimal digits with a client's prefix, OpenCode's,
	// sid-code's and Cline's session IDs, and the constant ID of Claude Code's advisor.
	idPattern = regexp.MustCompile(`^(?:(?:T-|acompact-|aprompt_suggestion-|agent[-_]|session_)?` +
		`(?:[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}|[0-9a-f]{6,64})` +
		`|ses_[0-9a-f]{12}[0-9A-Za-z]{14}|\d{8}-\d{6}-[0-9a-f]{8}|\d{13}(?:_[0-9a-z]{5})?|advisor)$`)
	versionPattern = regexp.MustCompile(`^(?:codex-cli |v)?\d{1,4}(?:\.\d{1,5}){1,2}` +
		`(?:-(?:alpha|beta|rc|preview|nightly|dev)(?:\.\d{1,8}){0,2})?(?: \(Claude Code\))?$`)
	versionedProgramPattern = regexp.MustCompile(`^(?:python|pip|php|ruby)\d(?:\.\d{1,2}){0,2}$`)
	toolDatePattern         = regexp.MustCompile(`_20\d{6}$`) // as in web_search_20250305
	messageNumberPattern    = regexp.MustCompile(`^(?:\d{1,4}|10+)$`)
)

// textRedactor replaces with pseudonyms the parts of a text that its column's policy does not reveal.
type textRedactor struct {
	pseudonymizer
	*vocabulary
}

func (r textRedactor) redactText(column *schema.Column, text string) string {
	switch column.Share {
	case schema.ExportPath:
		return r.redactPath(text)
	case schema.ExportID:
		return r.revealIf(idPattern.MatchString(text), text)
	case schema.ExportVersion:
		return r.revealIf(versionPattern.MatchString(text), text)
	case schema.ExportCounts:
		return r.redactCounts(text)
	case schema.ExportEnum:
		return mapParts(text, ",", func(value string) string { return r.revealIf(slices.Contains(column.EnumValues, value), value) })
	case schema.ExportModel:
		return r.redactModel(text)
	case schema.ExportProvider:
		return r.redactModelPart(text)
	case schema.ExportTool:
		return r.redactTool(text)
	case schema.ExportServer:
		return r.revealIf(r.servers[text], text)
	case schema.ExportSkill:
		return r.revealIf(r.skills[text], text)
	case schema.ExportAgent:
		return r.revealIf(r.agents[text], text)
	case schema.ExportContext:
		return r.redactContextName(text)
	case schema.ExportCommand:
		return r.redactCommand(text)
	case schema.ExportMode:
		return r.revealIf(r.modes[text], text)
	case schema.ExportMessage:
		return r.revealIf(r.messageWords.coversText(text, messageNumberPattern), text)
	default:
		return r.pseudonymizeText(string(column.Share), text)
	}
}

func (r textRedactor) revealIf(isKnown bool, name string) string {
	if isKnown {
		return name
	}
	return r.pseudonymizeName(name)
}

// mapParts applies transform to each part of text between separators.
func mapParts(text, separator string, transform func(part string) string) string {
	parts := strings.Split(text, separator)
	for i, part := range parts {
		parts[i] = transform(part)
	}
	return strings.Join(parts, separator)
}

// redactPath pseudonymizes each prefix of path, so that a subdirectory remains within its parent.
func (r textRedactor) redactPath(path string) string {
	components := strings.Split(strings.ReplaceAll(path, `\`, "/"), "/")
	pseudonyms := make([]string, len(components))
	for i, component := range components {
		if component != "" {
			pseudonyms[i] = r.pseudonymizeText(string(schema.ExportPath), strings.Join(components[:i+1], "/"))
		}
	}
	return strings.Join(pseudonyms, "/")
}

// redactTool keeps the form mcp__SERVER__TOOL, from which SQL extracts the server.
func (r textRedactor) redactTool(name string) string {
	qualifiedName, isMCP := strings.CutPrefix(name, "mcp__")
	if !isMCP {
		return r.revealIf(r.tools[toolDatePattern.ReplaceAllString(name, "")], name)
	}
	server, tool, hasTool := strings.Cut(qualifiedName, "__")
	redacted := "mcp__" + r.revealIf(r.servers[server], server)
	if hasTool {
		redacted += "__" + r.revealIf(r.tools[tool], tool)
	}
	return redacted
}

// redactCommand keeps the segments and the words of an outline, which rtk's rules match.
func (r textRedactor) redactCommand(outline string) string {
	return mapParts(outline, "; ", func(segment string) string {
		return mapParts(segment, " ", func(word string) string {
			return r.revealIf(r.programs[word] || versionedProgramPattern.MatchString(word), word)
		})
	})
}

func (r textRedactor) redactContextName(name string) string {
	if r.context[name] || r.servers[name] || r.skills[name] || r.agents[name] || r.redactCommand(name) == name {
		return name
	}
	return r.redactTool(name)
}

// redactCounts keeps valid JSON valid, because SQL parses it.
func (r textRedactor) redactCounts(text string) string {
	if json.Unmarshal([]byte(text), new([]int64)) == nil {
		return text
	}
	var counts map[string]int64
	if json.Unmarshal([]byte(text), &counts) != nil {
		return r.pseudonymizeName(text)
	}
	redacted := map[string]int64{}
	for mode, count := range counts {
		redacted[r.revealIf(r.modes[mode], mode)] = count
	}
	data, _ := json.Marshal(redacted) // cannot fail for this type
	return string(data)
}
