package sample

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// namedSize is a tool or a skill, and its relative size.
type namedSize struct {
	name   string
	weight int
}

var (
	builtInSchemas = []namedSize{
		{"Bash", 18}, {"Agent", 12}, {"Read", 4}, {"Edit", 3}, {"Write", 2}, {"Grep", 5}, {"NotebookEdit", 3}, {"WebFetch", 3},
	}
	// No session calls the tools of the server jira.
	mcpSchemas = []namedSize{
		{"mcp__github__get_pull_request", 8}, {"mcp__github__search_issues", 10}, {"mcp__postgres__query", 5},
		{"mcp__playwright__browser_snapshot", 7}, {"mcp__jira__search_tickets", 14}, {"mcp__jira__create_ticket", 16},
	}
	listedSkills = []namedSize{{"release-notes", 900}, {"db-migration", 1_400}, {"frontend-design", 1_100}, {"pdf", 800}}
)

// writePrefix writes the attachments that describe a thread's first prompt.
// The tool schemas take the remainder of that prompt's size.
func (w *claudeWriter) writePrefix(run *clientRun) {
	random, at := newRandomSource(run.seed, 2), run.calls[0].requestedAt
	remainingBytes := int(run.calls[0].usage.sumPrompt())*7/2 - len(run.calls[0].prompt)
	generateText := func(sizeBytes int) text {
		remainingBytes -= sizeBytes
		return run.language.prose.drawText(random, sizeBytes)
	}
	if run.hasCaveman {
		remainingBytes -= cavemanRuleBytes
	}

	w.writeSkillListing(at, listedSkills, generateText)
	w.writeAttachment(at, "", `"type":"instructions","files":[{"path":"%s/CLAUDE.md","type":"Project","content":"%s"}]`, w.project.getDirectory(), generateText(7_000))
	w.writeAttachment(at, generateText(1_200), `"type":"environment"`)

	systemPrompt := generateText(selectIf(w.parent == nil, 14_000, 3_000))
	tools := selectIf(w.parent == nil, slices.Concat(builtInSchemas, mcpSchemas), builtInSchemas)
	totalWeight, schemaBytes := 0, max(remainingBytes, 10_000)
	for _, tool := range tools {
		totalWeight += tool.weight
	}
	var definitions []string
	for _, tool := range tools {
		definitions = append(definitions, fmt.Sprintf(`{"name":%q,"schema":{"description":"%s"}}`, tool.name, generateText(schemaBytes*tool.weight/totalWeight)))
	}
	w.writeAttachment(at, "", `"type":"prompt_snapshot","systemPrompt":["%s"],"tools":[%s]`, systemPrompt, strings.Join(definitions, ","))
}

// writeCavemanRules writes the hook context of a run with caveman. It includes the rules if the mode has just changed.
func (w *claudeWriter) writeCavemanRules(run *clientRun) {
	rules := run.language.prose.drawText(newRandomSource(run.seed, 3), selectIf(run.hasModeChange, cavemanRuleBytes, 40))
	w.writeAttachment(run.calls[0].requestedAt, "", `"type":"hook_additional_context","content":["CAVEMAN MODE ACTIVE: %s"],"hookName":"SessionStart","hookEvent":"SessionStart"`, rules)
}

func (w *claudeWriter) writeAttachment(at time.Time, rendered text, format string, args ...any) {
	w.beginLine(`"attachment":{`+format+`},"type":"attachment"`, args...)
	if rendered == "" {
		w.endLine(at, "")
		return
	}
	w.endLine(at, `"rendered":[{"content":"<system-reminder>\n%s</system-reminder>"}],"renderedRole":"system",`, rendered)
}

// writeHookRewrite records that rtk's hook changed a shell command.
func (w *claudeWriter) writeHookRewrite(t tool) {
	stdout := fmt.Sprintf(`{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow","updatedInput":{"command":%q}}}`+"\n", t.rewrittenCommand)
	w.writeAttachment(t.start, "", `"type":"hook_success","hookName":"PreToolUse:Bash","toolUseID":"toolu_01%s","hookEvent":"PreToolUse","content":"","stdout":%q,"stderr":"","exitCode":0,"command":"rtk hook claude","durationMs":12`, t.id, stdout)
}

// writePreamble writes the context and the tool definitions at the start of a session.
func (w *claudeWriter) writePreamble(run *clientRun) {
	drawProse := func(n int) text { return run.language.prose.drawText(w.ids, n) }
	for _, a := range []struct {
		kind string
		size int
	}{{"environment", 500}, {"model", 200}, {"deferred_tools_delta", 1_500}, {"agent_listing_delta", 3_000}, {"skill_listing", 9_000}, {"session_context", 1_200}, {"date", 30}} {
		content := drawProse(a.size)
		w.writeAttachment(run.start, content, `"type":%q,"content":"%s","isInitial":true`, a.kind, content)
	}
	var tools []string
	for i := range 20 {
		tools = append(tools, fmt.Sprintf(`{"name":"Tool%d","description":"%s","input_schema":{"type":"object","properties":{"target":{"description":"%s","type":"string"},"limit":{"description":"%s","type":"number"}},"required":["target"],"additionalProperties":false}}`,
			i, drawProse(1_200), drawProse(200), drawProse(150)))
	}
	system, definitions := drawProse(12_000), strings.Join(tools, ",")
	w.writeAttachment(run.start, "", `"type":"prompt_snapshot","systemPrompt":["%s"],"reminderFold":false`, system)
	w.writeAttachment(run.start, "", `"type":"prompt_snapshot","systemPrompt":["%s"],"tools":[%s]`, system, definitions)
	w.printf(`{"type":"api-request-shape","sessionId":%q,"shapeHash":"%s","timestamp":"%s","version":%q,"shape":{"system":[{"type":"text","text":"%s"}],"tools":[%s]}}`+"\n",
		w.getRoot().id, w.ids.drawHex(64), formatTimestamp(run.start), claudeVersion, system, definitions)
}

func (w *claudeWriter) writeRequest(run *clientRun, c *call) {
	reminder, blob := run.language.prose.drawText(w.ids, 1_200), w.ids.drawHex(64)
	w.writeAttachment(c.requestedAt, reminder, `"type":"total_tokens_reminder","text":"%s"`, reminder)
	w.printf(`{"type":"api-request-blob","sessionId":%q,"hash":"%s","message":{"role":"user","content":[{"type":"text","text":"%s"}]}}`+"\n",
		w.getRoot().id, blob, run.language.prose.drawText(w.ids, 3_400))
	w.printf(`{"type":"api-request","sessionId":%q,"id":"%s","timestamp":"%s","version":%q,"querySource":"repl","shapeHash":"%s","params":{"model":%q,"max_tokens":128000,"thinking":{"type":"adaptive","display":"omitted"},"output_config":{"effort":"medium"}},"keep":0,"tail":["%s"],"cacheControl":[{"path":["system",0],"value":{"type":"ephemeral"}}],"requestDigest":"%s"}`+"\n",
		w.getRoot().id, w.ids.drawUUID(), formatTimestamp(c.requestedAt), claudeVersion, w.ids.drawHex(64), w.model.name, blob, w.ids.drawHex(64))
}

// writeRequestContext writes the reminders before c. A thread's first call also has the prefix, and the skills of several plugins.
func (w *claudeWriter) writeRequestContext(run *clientRun, c *call, isFirstCall bool) {
	drawProse := func(sizeBytes int) text { return run.language.prose.drawText(w.ids, sizeBytes) }
	if isFirstCall {
		w.writePrefix(run)
		var skills []namedSize
		for i := range 30 {
			skills = append(skills, namedSize{fmt.Sprintf("plugin-%d:skill-%d", i/10, i), 500})
		}
		w.writeSkillListing(c.requestedAt, skills, drawProse)
	}
	for _, attachmentType := range []string{"total_tokens_reminder", "batching_reminder_sent"} {
		reminder := drawProse(80)
		w.writeAttachment(c.requestedAt, reminder, `"type":%q,"text":"%s"`, attachmentType, reminder)
	}
}

func (w *claudeWriter) writeSkillListing(at time.Time, skills []namedSize, generateText func(sizeBytes int) text) {
	var listing, names []string
	for _, skill := range skills {
		description := strings.ReplaceAll(string(generateText(skill.weight)), `\n`, " ")
		listing, names = append(listing, "- "+skill.name+": "+description), append(names, `"`+skill.name+`"`)
	}
	w.writeAttachment(at, "", `"type":"skill_listing","content":"%s","names":[%s]`, strings.Join(listing, `\n`), strings.Join(names, ","))
}
