package codex

import (
	"regexp"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

var (
	leadingTagPattern = regexp.MustCompile(`^<([a-z_ ]{1,40})>`)
	skillNamePattern  = regexp.MustCompile(`^<skill>\s*<name>([^<]*)</name>`)
)

// addSystemPrompt adds the base instructions of the rollout's own thread. Tool schemas are not logged.
func (p *parser) addSystemPrompt(meta *sessionMeta, at schema.Time, out *source.Sink) {
	var parts transcript.PartList
	parts.AddText(schema.PartLabel{Component: schema.ComponentSystemPrompt}, meta.BaseInstructions.Text.TextBytes())
	parts.Emit(schema.NewID("codex-instructions", meta.ID), p.newAttribution(at, false), out)
}

// addMessageParts adds the images and the injected texts of a user or developer message.
func (p *parser) addMessageParts(role string, content []contentPart, at schema.Time, out *source.Sink) {
	var parts transcript.PartList
	for _, part := range content {
		switch {
		case part.isImage():
			parts.AddPromptImage()
		case role == "user" && !part.isInjected():
		case role != "user" && transcript.HasCavemanBanner(part.Text):
			parts.AddHookOutput("", part.Text)
		default:
			addInjectedText(&parts, part.Text.Text())
		}
	}
	if !parts.IsEmpty() {
		parts.Emit(schema.NewID("codex-context", p.allocateOrdinal(&p.Ordinals.ContextMessages)), p.newAttribution(at, p.IsInCopy), out)
	}
}

func addInjectedText(parts *transcript.PartList, text string) {
	label := schema.PartLabel{Component: schema.ComponentReminders, Name: "developer_message"}
	if match := leadingTagPattern.FindStringSubmatch(text); match != nil {
		label.Name = strings.ReplaceAll(match[1], " ", "_")
	}
	switch {
	case label.Name == "skills_instructions":
		entries, usageRules, _ := strings.Cut(text, "\n### How to use")
		parts.AddSkillListing(entries, func(_, line string) bool { return strings.Contains(line, " (file: ") })
		label, text = schema.PartLabel{Component: schema.ComponentSkills, Kind: schema.PartListing}, usageRules
	case label.Name == "skill":
		label = schema.PartLabel{Component: schema.ComponentSkills, Kind: schema.PartBody}
		if match := skillNamePattern.FindStringSubmatch(text); match != nil {
			label.Name = transcript.SanitizeName(match[1])
		}
	case label.Name == "user_instructions" || strings.HasPrefix(text, "# AGENTS.md instructions"):
		label = schema.PartLabel{Component: schema.ComponentInstructionFiles, Name: "AGENTS.md"}
	}
	parts.AddText(label, int64(len(text)))
}
