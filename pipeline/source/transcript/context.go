package transcript

import (
	"bytes"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/schema"
)

// PartList collects the context parts of one record. Parts with equal labels are summed.
type PartList struct {
	parts []partSize
	// indexes omits the last part, because most records have only one.
	indexes map[schema.PartLabel]int
}

type partSize struct {
	label                 schema.PartLabel
	sizeBytes, imageCount int64
}

func (l *PartList) findOrAppend(label schema.PartLabel) *partSize {
	if last := len(l.parts) - 1; last >= 0 {
		if l.parts[last].label == label {
			return &l.parts[last]
		}
		if index, ok := l.indexes[label]; ok {
			return &l.parts[index]
		}
		if l.indexes == nil {
			l.indexes = map[schema.PartLabel]int{}
		}
		l.indexes[l.parts[last].label] = last
	}
	l.parts = append(l.parts, partSize{label: label})
	return &l.parts[len(l.parts)-1]
}

// AddText adds sizeBytes to the part with this label.
func (l *PartList) AddText(label schema.PartLabel, sizeBytes int64) {
	if sizeBytes > 0 {
		l.findOrAppend(label).sizeBytes += sizeBytes
	}
}

// AddPromptImage adds an image or a document that the user attached to a prompt.
func (l *PartList) AddPromptImage() {
	l.findOrAppend(schema.PartLabel{Component: schema.ComponentUserPrompts, Name: "image"}).imageCount++
}

// AddToolSchema adds the definition of a tool. kind is schema.PartDeferred or "".
func (l *PartList) AddToolSchema(toolName, kind string, sizeBytes int64) {
	name := SanitizeToolName(toolName)
	l.AddText(schema.PartLabel{Component: schema.ComponentToolSchemas, Name: name, Kind: kind, MCPServer: ParseMCPServer(name)}, sizeBytes)
}

// AddHookOutput adds the text that a hook for event returned.
func (l *PartList) AddHookOutput(event string, text source.Raw) {
	label := schema.PartLabel{Component: schema.ComponentHookContext, Name: SanitizeName(event), Kind: SanitizeName(event)}
	if HasCavemanBanner(text) {
		label.Name = "caveman"
	}
	l.AddText(label, text.TextBytes())
}

// AddSkillListing adds one part per skill of a listing whose entries start with "- NAME". An entry's
// description can have such lines too, so isSkill decides. Text before the first entry has no name.
func (l *PartList) AddSkillListing(listing string, isSkill func(name, line string) bool) {
	label := schema.PartLabel{Component: schema.ComponentSkills, Kind: schema.PartListing}
	for line := range strings.Lines(listing) {
		if entry, ok := strings.CutPrefix(line, "- "); ok {
			if name, _, _ := strings.Cut(strings.TrimSpace(entry), ": "); isSkill(name, line) {
				label.Name = SanitizeName(name)
			}
		}
		l.AddText(label, int64(len(line)))
	}
}

// IsEmpty reports whether the list has no parts.
func (l *PartList) IsEmpty() bool { return len(l.parts) == 0 }

// Emit adds the parts' rows. recordKey identifies their record, and must be equal in a fork's copy.
func (l *PartList) Emit(recordKey schema.ID, attribution schema.Attribution, out *source.Sink) {
	row := &schema.ContextPart{Attribution: attribution}
	for _, part := range l.parts {
		row.ID = schema.NewID("context", string(recordKey[:]), part.label.Component, part.label.Name, part.label.Kind)
		row.PartLabel, row.SizeBytes, row.ImageCount = part.label, part.sizeBytes, schema.Positive(part.imageCount)
		out.Add(row)
	}
}

// HasCavemanBanner reports whether text has the banner that starts caveman's rules and its reminders.
func HasCavemanBanner(text source.Raw) bool {
	return bytes.Contains(text, []byte("CAVEMAN MODE ACTIVE"))
}

// ParseMCPServer returns the server of a tool named mcp__SERVER__TOOL, or "".
func ParseMCPServer(toolName string) string {
	qualifiedName, isMCP := strings.CutPrefix(toolName, "mcp__")
	if !isMCP {
		return ""
	}
	server, _, _ := strings.Cut(qualifiedName, "__")
	return server
}

// SanitizeName is SanitizeToolName for a name that may be absent.
func SanitizeName(name string) string {
	if name == "" {
		return ""
	}
	return SanitizeToolName(name)
}
