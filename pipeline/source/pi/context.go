package pi

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

// systemMessage declares the prompt and the tools. A later one has only what changed.
type systemMessage struct {
	Sections   map[string]source.Raw `json:"sections"`
	ToolsAdded []struct {
		Name        string     `json:"name"`
		Description source.Raw `json:"description"`
		Parameters  source.Raw `json:"parameters"`
	} `json:"toolsAdded"`
}

// sectionComponents has the sections that are not counted as the system prompt.
var sectionComponents = map[string]string{"skills": schema.ComponentSkills, "project_context": schema.ComponentInstructionFiles}

// addContextParts adds the parts of a system message, or the images of a prompt.
func (m *message) addContextParts(attribution schema.Attribution, out *source.Sink) {
	var parts transcript.PartList
	for _, b := range m.Content {
		if b.Type == "image" {
			parts.AddPromptImage()
		} else if m.Role == "system" {
			parts.AddText(schema.PartLabel{Component: schema.ComponentSystemPrompt}, b.Text.TextBytes())
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.Sections)) {
		parts.AddText(schema.PartLabel{Component: cmp.Or(sectionComponents[name], schema.ComponentSystemPrompt)}, m.Sections[name].TextBytes())
	}
	for _, tool := range m.ToolsAdded {
		parts.AddToolSchema(tool.Name, "", int64(len(tool.Name)+len(tool.Parameters))+tool.Description.TextBytes())
	}
	// Parallel sessions can write a message in the same millisecond, but not its entry as well.
	key := schema.NewID("pi-context", m.entryID, schema.FormatInt(int64(cmp.Or(m.getTime(), attribution.OccurredAt))))
	parts.Emit(key, attribution, out)
}

func (m *message) measureOutput() (sizes schema.OutputSizes) {
	for _, b := range m.Content {
		sizes.AddBlock(b.Text.TextBytes(), int64(len(b.Arguments)))
	}
	return sizes
}
