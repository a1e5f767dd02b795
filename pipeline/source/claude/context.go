package claude

import (
	"regexp"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

// attachment is the union of the fields that the parser uses from all attachment types.
type attachment struct {
	Type        string     `json:"type"`
	Content     source.Raw `json:"content"`
	CommandMode string     `json:"commandMode"` // of a queued_command
	Path        string     `json:"path"`        // of a nested_memory

	HookEvent string     `json:"hookEvent"`
	ToolUseID string     `json:"toolUseID"`
	Stdout    source.Raw `json:"stdout"`

	SystemPrompt []source.Raw     `json:"systemPrompt"`
	Tools        []toolDefinition `json:"tools"`
	Entries      []toolDefinition `json:"entries"`
	Files        []struct {
		Path    string     `json:"path"`
		Type    string     `json:"type"`
		Content source.Raw `json:"content"`
	} `json:"files"`

	SkillNames  []string     `json:"names"`
	AddedNames  []string     `json:"addedNames"`
	AddedLines  []source.Raw `json:"addedLines"`
	AddedBlocks []source.Raw `json:"addedBlocks"`
}

type toolDefinition struct {
	Name        string     `json:"name"`
	Description source.Raw `json:"description"`
	InputSchema source.Raw `json:"input_schema"`
	Schema      source.Raw `json:"schema"` // in a snapshot, the complete definition
}

func (d *toolDefinition) countBytes() int64 {
	return max(int64(len(d.Schema)), int64(len(d.Name)+len(d.InputSchema))+d.Description.TextBytes())
}

// addAttachmentParts adds the parts of an attachment that reach the model.
func (p *parser) addAttachmentParts(r *record, at schema.Time, out *source.Sink) {
	var parts transcript.PartList
	switch a := &r.Attachment; a.Type {
	case "prompt_snapshot":
		parts.AddText(schema.PartLabel{Component: schema.ComponentSystemPrompt}, sumTextBytes(a.SystemPrompt))
		for i := range a.Tools {
			parts.AddToolSchema(a.Tools[i].Name, "", a.Tools[i].countBytes())
		}
	case "deferred_tools_record":
		for i := range a.Entries {
			parts.AddToolSchema(a.Entries[i].Name, schema.PartDeferred, a.Entries[i].countBytes())
		}
	case "skill_listing":
		a.addSkillListing(&parts)
	case "instructions":
		for _, file := range a.Files {
			parts.AddText(newInstructionLabel(file.Path, file.Type), file.Content.TextBytes())
		}
	case "nested_memory":
		parts.AddText(newInstructionLabel(a.Path, "Nested"), max(r.countRenderedBytes(), int64(len(a.Content))))
	case "deferred_tools_delta":
		for i := range min(len(a.AddedNames), len(a.AddedLines)) {
			parts.AddText(newServerLabel(transcript.ParseMCPServer(a.AddedNames[i]), schema.PartListing), a.AddedLines[i].TextBytes()+1)
		}
	case "mcp_instructions_delta":
		for i := range min(len(a.AddedNames), len(a.AddedBlocks)) {
			parts.AddText(newServerLabel(a.AddedNames[i], schema.PartBody), a.AddedBlocks[i].TextBytes())
		}
	case "agent_listing_delta":
		parts.AddText(schema.PartLabel{Component: schema.ComponentToolListings, Name: "agent_types", Kind: schema.PartListing}, sumTextBytes(a.AddedLines))
	case "hook_success":
		// Older clients do not log what they render. They send the plain output of these events only.
		if len(r.Rendered) > 0 || a.HookEvent == "SessionStart" || a.HookEvent == "UserPromptSubmit" {
			parts.AddHookOutput(a.HookEvent, a.Content)
		}
	case "hook_additional_context":
		outputs := []source.Raw{a.Content}
		if a.Content.IsArray() {
			_ = source.Decode(a.Content, &outputs) // the line is valid JSON, and Raw accepts any value
		}
		for _, output := range outputs {
			parts.AddHookOutput(a.HookEvent, output)
		}
	default:
		label := schema.PartLabel{Component: schema.ComponentReminders, Name: transcript.SanitizeName(a.Type)}
		if a.CommandMode == "prompt" { // typed while the agent was working
			label = schema.PartLabel{Component: schema.ComponentUserPrompts}
		}
		parts.AddText(label, r.countRenderedBytes())
	}
	p.emitParts(&parts, r, at, out)
}

// addSkillListing names the skills only if the client logs their names apart from their descriptions.
func (a *attachment) addSkillListing(parts *transcript.PartList) {
	isListed := make(map[string]bool, len(a.SkillNames))
	for _, name := range a.SkillNames {
		isListed[name] = true
	}
	parts.AddSkillListing(a.Content.Text(), func(name, _ string) bool { return isListed[name] })
}

// addUserParts adds a prompt's images, and the body of a skill. text is the line's joined text.
func (p *parser) addUserParts(r *record, text string, at schema.Time, out *source.Sink) {
	var parts transcript.PartList
	for i := range r.Message.Content {
		if isImageType(r.Message.Content[i].Type) {
			parts.AddPromptImage()
		}
	}
	if name := p.identifySkillBody(r, text); name != "" {
		parts.AddText(schema.PartLabel{Component: schema.ComponentSkills, Name: name, Kind: schema.PartBody}, int64(len(text)))
	}
	p.emitParts(&parts, r, at, out)
}

// observeSkillCall records the skill that a tool_use block invokes, if any.
func (p *parser) observeSkillCall(b *block) {
	if b.Name == "Skill" {
		var input struct {
			Skill string `json:"skill"`
		}
		_ = source.Decode(b.Input, &input) // an invalid call loads no skill
		source.CopyIfChanged(&p.PendingSkill, transcript.SanitizeName(input.Skill))
	}
}

var slashCommandPattern = regexp.MustCompile(`^(?:<command-message>[^<]*</command-message>\s*)?<command-name>/?([\w:.-]+)</command-name>`)

// identifySkillBody returns the skill whose body is text, or "". A body is the text that follows the
// skill's invocation. It starts with the skill's directory, unless the skill is part of the client.
func (p *parser) identifySkillBody(r *record, text string) string {
	if text == "" {
		return ""
	}
	invokedSkill := p.PendingSkill
	p.PendingSkill = ""
	if match := slashCommandPattern.FindStringSubmatch(text); match != nil {
		p.PendingSkill = strings.Clone(match[1])
	}
	if !r.IsMeta || text[0] == '<' || text[0] == '[' { // the client's notices start with a tag or a bracket
		return ""
	}
	rest, hasDirectory := strings.CutPrefix(text, "Base directory for this skill: ")
	directory, _, _ := strings.Cut(rest, "\n")
	// The invocation has a plugin's prefix, which the directory lacks.
	if name := getBaseName(directory); hasDirectory && !strings.HasSuffix(invokedSkill, ":"+name) {
		return transcript.SanitizeName(name)
	}
	return invokedSkill
}

func (p *parser) emitParts(parts *transcript.PartList, r *record, at schema.Time, out *source.Sink) {
	if !parts.IsEmpty() {
		parts.Emit(newMessageKey(r), p.attributeRecord(r, at), out)
	}
}

func isImageType(blockType string) bool { return blockType == "image" || blockType == "document" }

func newInstructionLabel(path, fileType string) schema.PartLabel {
	return schema.PartLabel{Component: schema.ComponentInstructionFiles, Name: getBaseName(path), Kind: transcript.SanitizeName(fileType)}
}

// invalidServerCharacter matches what the client replaces with an underscore in mcp__SERVER__TOOL.
var invalidServerCharacter = regexp.MustCompile(`[^\w-]`)

// newServerLabel labels a listing of server, or of the client's own tools if server is "".
func newServerLabel(server, kind string) schema.PartLabel {
	if server == "" {
		return schema.PartLabel{Component: schema.ComponentToolListings, Name: "deferred_tools", Kind: kind}
	}
	if kind == schema.PartBody {
		server = invalidServerCharacter.ReplaceAllString(server, "_")
	}
	server = transcript.SanitizeName(server)
	return schema.PartLabel{Component: schema.ComponentToolListings, Name: server, Kind: kind, MCPServer: server}
}

// getBaseName returns the last element of a path of any platform.
func getBaseName(path string) string {
	path = strings.TrimRight(path, "/\\\r")
	return path[strings.LastIndexAny(path, `/\`)+1:]
}

func sumTextBytes(texts []source.Raw) (sizeBytes int64) {
	for _, text := range texts {
		sizeBytes += text.TextBytes()
	}
	return sizeBytes
}

func (r *record) countRenderedBytes() (sizeBytes int64) {
	for _, rendered := range r.Rendered {
		sizeBytes += rendered.Content.TextBytes()
	}
	return sizeBytes
}

// addOutputSizes adds the blocks of an assistant line to the response, unless the line is logged again.
func (s *response) addOutputSizes(r *record, at schema.Time) {
	if at < s.LastLineAt || r.UUID != "" && r.UUID == s.LastLineUUID {
		return
	}
	source.CopyIfChanged(&s.LastLineUUID, r.UUID)
	for i := range r.Message.Content {
		b := &r.Message.Content[i]
		s.OutputSizes.AddBlock(b.Text.TextBytes(), int64(len(b.Input)))
	}
}

// decodeCacheMiss returns the API's diagnosis of a response's cache miss, if it has one.
func decodeCacheMiss(diagnostics source.Raw) schema.CacheMiss {
	var decoded struct {
		Reason struct {
			Type         string       `json:"type"`
			MissedTokens source.Count `json:"cache_missed_input_tokens"`
		} `json:"cache_miss_reason"`
	}
	if diagnostics.IsObject() {
		_ = source.Decode(diagnostics, &decoded) // the diagnosis is optional
	}
	return schema.CacheMiss{
		CacheMissReason: transcript.SanitizeName(decoded.Reason.Type), CacheMissedTokens: schema.Positive(decoded.Reason.MissedTokens.Int()),
	}
}
