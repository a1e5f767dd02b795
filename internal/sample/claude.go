package sample

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
)

var claude = &agent{
	source: "claude", models: []weighted[*model]{{55, opus}, {42, sonnet}, {3, haiku}},
	hasCacheTiers: true, hasReasoning: true, hasToolCalls: true, hasSubagents: true, canResume: true, canFork: true, hasClientTotals: true,
	writeTranscript: writeClaude,
}

const claudeVersion = "2.1.328"

func writeClaude(h *home, run *clientRun) error {
	base := ".claude/projects/" + strings.NewReplacer("/", "-", ".", "-").Replace(getClaudeDirectory(run.session)) + "/" + run.id
	err := h.appendFile(base+".jsonl", run.end, func(f logFile) {
		if run.shape.isMinimal {
			writeMinimalClaude(f, run)
			return
		}
		w := newClaudeWriter(f, run.session)
		if run.copiedRun != nil {
			w.copyFields = fmt.Sprintf(`"requestSessionId":%q,`, run.copiedRun.id)
			w.writeConversation(run.copiedRun)
			w.copyFields = ""
		}
		w.writeConversation(run)
		w.writeCostState(run)
	})
	for t := range run.allSubagentCalls {
		err = cmp.Or(err, writeClaudeSubagent(h, base+"/subagents/agent-"+t.child.id, t))
	}
	return err
}

// getClaudeDirectory returns the directory in which s runs, which is a worktree for a bug fix.
func getClaudeDirectory(s *session) string {
	if name, isFix := strings.CutPrefix(s.getRoot().branch, "fix/"); isFix {
		return s.project.getDirectory() + "/.claude/worktrees/" + name
	}
	return s.project.getDirectory()
}

// formatClaudeLabels returns the effort and skill of a response in s. They follow from its model and branch.
func formatClaudeLabels(s *session) string {
	labels := fmt.Sprintf(`"effort":%q,"perTurnEffort":%[1]q,`, selectIf(s.model == opus, "high", "medium"))
	if s.agentType == "code-reviewer" {
		return labels + `"attributionSkill":"code-review",`
	}
	return labels + selectIf(strings.HasPrefix(s.branch, "fix/"), `"attributionSkill":"debug",`, "")
}

func writeClaudeSubagent(h *home, base string, t tool) error {
	child := t.child
	return cmp.Or(
		h.appendFile(base+".jsonl", child.end, func(f logFile) { newClaudeWriter(f, child.session).writeConversation(child) }),
		h.replaceFile(base+".meta.json", child.end,
			`{"agentType":%q,"isBuiltIn":%t,"description":"Look into it","toolUseId":"toolu_01%s","spawnDepth":1,"requestShape":"foreground","model":%q,"finished":true}`,
			child.agentType, child.agentType != "code-reviewer", t.id, child.model.name),
	)
}

func writeMinimalClaude(f logFile, run *clientRun) {
	for _, c := range run.calls {
		u := c.usage
		f.printf(`{"message":{"model":"%s","id":"msg_01%s","usage":{"input_tokens":%d,"cache_creation_input_tokens":%d,"cache_read_input_tokens":%d,"output_tokens":%d,"cache_creation":{"ephemeral_%s_input_tokens":%[4]d}}},"type":"assistant","timestamp":"%[8]s","cwd":"%s","sessionId":"%s"}`+"\n",
			run.model.name, c.id, u.Input, u.sumCacheWrites(), u.CacheRead, u.Output, selectIf(run.hasLongTTL, "1h", "5m"), formatTimestamp(c.at), getClaudeDirectory(run.session), run.id)
	}
}

// claudeWriter writes one transcript.
type claudeWriter struct {
	logFile
	*session
	ids         randomSource // of conversation lines, which a fork repeats
	progressIDs randomSource // of the lines that a fork omits
	thread      string       // the fields that follow parentUuid
	trailer     string       // the fields that end a conversation line
	copyFields  string       // set while writing a fork's copy
	promptID    string
}

func newClaudeWriter(f logFile, s *session) *claudeWriter {
	return &claudeWriter{
		logFile: f, session: s,
		thread: selectIf(s.parent == nil, `"isSidechain":false`, `"isSidechain":true,"agentId":"`+s.id+`"`),
		trailer: fmt.Sprintf(`"userType":"external","entrypoint":%q,"cwd":%q,"sessionId":%q,"version":%q,"gitBranch":%q}`+"\n",
			selectIf(s.project.extension == ".tsx", "claude-vscode", "cli"), getClaudeDirectory(s), s.getRoot().id, claudeVersion, s.branch),
	}
}

// beginLine starts a conversation line with the given fields.
func (w *claudeWriter) beginLine(format string, args ...any) {
	w.printf(`{"parentUuid":%s,%s,`, selectIf(w.lastLineID == "", "null", `"`+w.lastLineID+`"`), w.thread)
	w.printf(format, args...)
}

// endLine ends the line with its id, its timestamp and the given fields.
func (w *claudeWriter) endLine(at time.Time, format string, args ...any) {
	w.lastLineID = w.ids.drawUUID()
	w.printf(`,"uuid":"%s","timestamp":"%s",`, w.lastLineID, formatTimestamp(at))
	w.printf(format, args...)
	w.printf("%s", w.trailer)
}

func (w *claudeWriter) writeConversation(run *clientRun) {
	w.ids, w.progressIDs = newRandomSource(run.seed, 0), newRandomSource(run.seed, 1)
	isOriginal := w.copyFields == ""
	for i := range run.calls {
		c := &run.calls[i]
		if c.prompt != "" {
			w.writePrompt(c)
		}
		if i == 0 && run.hasCaveman {
			w.writeCavemanRules(run)
		}
		if i == 0 && run.shape.hasScenario && run.isFirst && run.copiedRun == nil {
			w.writePrefix(run)
		}
		if run.shape.hasContextLines {
			w.writeRequestContext(run, c, i == 0 && run.isFirst)
		}
		if run.shape.hasRequestLines {
			if i == 0 {
				w.writePreamble(run)
			}
			w.writeRequest(run, c)
		}
		if c.preCompactionTokens > 0 {
			w.writeCompaction(run, c)
		}
		if len(c.tools) > 0 && isOriginal {
			w.printf(`{"type":"tools-used","tools":["%s"],"sessionId":"%s"}`+"\n", getClaudeToolName(c.tools[0]), w.getRoot().id)
		}
		w.writeResponse(c)
		assistantLineID := w.lastLineID
		for _, t := range c.tools {
			if run.shape.hasProgressLines && isOriginal {
				w.writeProgress(t)
			}
			if t.rewrittenCommand != "" {
				w.writeHookRewrite(t)
			}
			w.writeToolResult(t, assistantLineID)
		}
	}
}

func (w *claudeWriter) writePrompt(c *call) {
	w.promptID = w.ids.drawUUID()
	if w.parent == nil && w.copyFields == "" {
		w.printf(`{"type":"queue-operation","operation":"dequeue","timestamp":"%s","sessionId":"%s"}`+"\n", formatTimestamp(c.requestedAt), w.id)
		w.printf(`{"type":"file-history-snapshot","messageId":"%s","snapshot":{"messageId":"%[1]s","trackedFileBackups":{},"timestamp":"%s"},"isSnapshotUpdate":false}`+"\n", w.promptID, formatTimestamp(c.requestedAt))
	}
	w.beginLine(`"promptId":"%s","type":"user","message":{"role":"user","content":"%s"}`, w.promptID, c.prompt)
	w.endLine(c.requestedAt, `"permissionMode":"default",`)
	if w.parent == nil && w.copyFields == "" {
		w.printf(`{"type":"last-prompt","lastPrompt":"%s","leafUuid":"%s","sessionId":"%s"}`+"\n", c.prompt, w.lastLineID, w.id)
	}
}

func (w *claudeWriter) writeCompaction(run *clientRun, c *call) {
	before := w.lastLineID
	w.lastLineID = ""
	w.beginLine(`"logicalParentUuid":"%s","type":"system","subtype":"compact_boundary","content":"Conversation compacted","level":"info","compactMetadata":{"trigger":"auto","preTokens":%d,"postTokens":%d}`,
		before, c.preCompactionTokens, c.usage.sumPrompt())
	w.endLine(c.requestedAt, "")
	w.beginLine(`"promptId":"%s","type":"user","message":{"role":"user","content":"%s"},"isVisibleInTranscriptOnly":true,"isCompactSummary":true`,
		w.promptID, run.language.prose.drawText(w.ids, 12_000))
	w.endLine(c.requestedAt, "")
}

// writeResponse writes one line per content block. Each repeats the call's usage.
func (w *claudeWriter) writeResponse(c *call) {
	var blocks []string
	if c.thinking != "" {
		signature := w.ids.drawCharacters(base64Digits, 200+len(c.thinking))
		blocks = append(blocks, fmt.Sprintf(`{"type":"thinking","thinking":"%s","signature":"%s"}`, c.thinking, signature))
	}
	if c.reply != "" {
		blocks = append(blocks, `{"type":"text","text":"`+string(c.reply)+`"}`)
	}
	for _, t := range c.tools {
		blocks = append(blocks, formatClaudeToolUse(t))
	}
	request, ref := w.ids.drawID(), w.ids.drawUUID()
	attribution := selectIf(w.parent == nil, "", `"attributionAgent":"`+w.agentType+`",`)
	for i, block := range blocks {
		w.beginLine(`"message":%s,"apiBlockIndex":%d,"requestId":"req_01%s","requestRef":"%s",%s"requestedModel":"%s","promptCacheRequested":"%s",%s"type":"assistant"`,
			formatClaudeMessage(w.model, c, block), i, request, ref, w.copyFields, w.model.name, selectIf(w.hasLongTTL, "1h", "5m"), attribution)
		w.endLine(c.at, `%s"madeBy":"model",`, formatClaudeLabels(w.session))
	}
}

func formatClaudeMessage(m *model, c *call, block string) string {
	u := c.usage
	return fmt.Sprintf(`{"model":"%s","id":"msg_01%s","type":"message","role":"assistant","content":[%s],"stop_reason":"%s","stop_sequence":null,`+
		`"usage":{"input_tokens":%d,"cache_creation_input_tokens":%d,"cache_read_input_tokens":%d,"output_tokens":%d,"output_tokens_details":{"thinking_tokens":%d},`+
		`"server_tool_use":{"web_search_requests":0,"web_fetch_requests":0},"service_tier":"standard","cache_creation":{"ephemeral_1h_input_tokens":%d,"ephemeral_5m_input_tokens":%d},`+
		`"inference_geo":"","iterations":[],"speed":"standard","fallback_credit":null},"stop_details":null}`,
		m.name, c.id, block, selectIf(len(c.tools) > 0, "tool_use", "end_turn"),
		u.Input, u.sumCacheWrites(), u.CacheRead, u.Output, u.Reasoning, u.CacheWrite1h, u.CacheWrite5m)
}

func getClaudeToolName(t tool) string {
	return t.getName("Bash", "Read", "Edit", "Grep", "Agent")
}

func formatClaudeToolUse(t tool) string {
	var input string
	switch t.kind {
	case shellTool:
		input = fmt.Sprintf(`"command":%q,"description":"Run the next step"`, t.target)
	case readTool:
		input = `"file_path":` + strconv.Quote(t.target)
	case editTool:
		input = fmt.Sprintf(`"file_path":%q,"old_string":"\treturn nil\n}","new_string":"%s","replace_all":false`, t.target, t.editText)
	case searchTool:
		input = fmt.Sprintf(`"pattern":%q,"output_mode":"content","-n":true`, t.target)
	case mcpTool:
		input = `"limit":20`
	case agentTool:
		input = fmt.Sprintf(`"description":"Look into it","prompt":"%s","subagent_type":%q`, t.child.calls[0].prompt, t.child.agentType)
	}
	return fmt.Sprintf(`{"type":"tool_use","id":"toolu_01%s","name":"%s","input":{%s}}`, t.id, getClaudeToolName(t), input)
}

const claudeToolResult = `"type":"user","message":{"role":"user","content":[{"tool_use_id":"toolu_01%s","type":"tool_result","content":"%s","is_error":%t}]}`

// writeToolResult writes a tool's output twice, as the client does: for the model,
// and in toolUseResult for the display.
func (w *claudeWriter) writeToolResult(t tool, assistantLineID string) {
	if t.imageBytes > 0 {
		w.writeImageResult(t)
		return
	}
	w.beginLine(`"promptId":"%s",`+claudeToolResult, w.promptID, t.id, t.result, t.hasFailed)
	endWithResult := func(format string, args ...any) {
		w.endLine(t.end, `"toolUseResult":`+format+`,"sourceToolAssistantUUID":"%s",`, append(args, assistantLineID)...)
	}
	countLines := func() int { return strings.Count(string(t.result), `\n`) + 1 }
	switch {
	case t.hasFailed:
		endWithResult(`"Error: %s"`, t.result)
	case t.kind == shellTool:
		endWithResult(`{"stdout":"%s","stderr":"","interrupted":false,"isImage":false,"noOutputExpected":false}`, t.result)
	case t.kind == readTool:
		n := countLines()
		endWithResult(`{"type":"text","file":{"filePath":%q,"content":"%s","numLines":%d,"startLine":1,"totalLines":%d}}`, t.target, t.result, n, n)
	case t.kind == editTool:
		endWithResult(`{"filePath":%q,"oldString":"\treturn nil\n}","newString":"%s","originalFile":"%s","structuredPatch":[],"userModified":false,"replaceAll":false}`, t.target, t.editText, t.result)
	case t.kind == searchTool:
		endWithResult(`{"mode":"content","numFiles":0,"filenames":[],"content":"%s","numLines":%d}`, t.result, countLines())
	case t.kind == mcpTool:
		endWithResult(`[{"type":"text","text":"%s"}]`, t.result)
	case t.kind == agentTool:
		u := t.child.calls[len(t.child.calls)-1].usage
		endWithResult(`{"status":"completed","agentId":%q,"agentType":%q,"content":[{"type":"text","text":"%s"}],"totalDurationMs":%d,"usage":{"input_tokens":%d,"cache_creation_input_tokens":%d,"cache_read_input_tokens":%d,"output_tokens":%d}}`,
			t.child.id, t.child.agentType, t.result, t.end.Sub(t.start).Milliseconds(), u.Input, u.sumCacheWrites(), u.CacheRead, u.Output)
	}
}

func (w *claudeWriter) writeImageResult(t tool) {
	image := w.ids.drawCharacters(base64Digits, t.imageBytes)
	w.beginLine(`"type":"user","message":{"role":"user","content":[{"tool_use_id":"toolu_01%s","type":"tool_result","content":[{"type":"image","source":{"type":"base64","data":"%s","media_type":"image/png"}}]}]}`, t.id, image)
	w.endLine(t.end, `"toolUseResult":{"type":"image","file":{"base64":"%s","type":"image/png"}},`, image)
}

// writeProgress writes the progress lines of a tool call. For a subagent they
// contain copies of its lines, whose usage must not be counted again.
func (w *claudeWriter) writeProgress(t tool) {
	writeLine := func(at time.Time, format string, args ...any) {
		w.beginLine(`"type":"progress","data":`+format, args...)
		w.printf(`,"toolUseID":"toolu_01%s","parentToolUseID":"toolu_01%[1]s","uuid":"%s","timestamp":"%s",%s`, t.id, w.progressIDs.drawUUID(), formatTimestamp(at), w.trailer)
	}
	const hook = `{"type":"hook_progress","hookEvent":"%s","hookName":"%[1]s:%s","command":"callback"}`
	writeLine(t.start, hook, "PreToolUse", getClaudeToolName(t))
	switch t.kind {
	case shellTool:
		for second := range min(int(t.end.Sub(t.start).Seconds()+0.6), 12) {
			writeLine(t.start, `{"type":"bash_progress","output":"%s","fullOutput":"%s","elapsedTimeSeconds":%d,"totalLines":%d}`,
				t.result.truncate(40), t.result.truncate(110*(second+1)), second+1, 2*second+1)
		}
	case agentTool:
		const nestedLineSuffix = `,"uuid":"%s","timestamp":"%s"},"type":"agent_progress","prompt":"","agentId":"%s"}`
		for i := range t.child.calls {
			c := &t.child.calls[i]
			for _, inner := range c.tools {
				writeLine(c.at, `{"message":{"type":"assistant","message":%s`+nestedLineSuffix, formatClaudeMessage(t.child.model, c, formatClaudeToolUse(inner)), w.progressIDs.drawUUID(), formatTimestamp(c.at), t.child.id)
				writeLine(inner.end, `{"message":{`+claudeToolResult+nestedLineSuffix, inner.id, inner.result, inner.hasFailed, w.progressIDs.drawUUID(), formatTimestamp(inner.end), t.child.id)
			}
		}
	}
	writeLine(t.end, hook, "PostToolUse", getClaudeToolName(t))
}

func (w *claudeWriter) writeCostState(run *clientRun) {
	var cost float64
	var models []string
	for _, m := range run.totals {
		cost += m.model.computeCost(m.Tokens)
		models = append(models, fmt.Sprintf(`%q:{"inputTokens":%d,"outputTokens":%d,"thinkingTokens":%d,"cacheReadInputTokens":%d,"cacheCreationInputTokens":%d,"cacheCreationEphemeral5mInputTokens":%d,"cacheCreationEphemeral1hInputTokens":%d,"webSearchRequests":0,"costUSD":%.8f}`,
			m.model.name, m.Input, m.Output, m.Reasoning, m.CacheRead, m.sumCacheWrites(), m.CacheWrite5m, m.CacheWrite1h, m.model.computeCost(m.Tokens)))
	}
	duration := run.end.Sub(run.totalsStartedAt).Milliseconds()
	w.printf(`{"type":"cost-state","sessionId":%q,"totalCostUSD":%.8f,"totalAPIDuration":%d,"totalAPIDurationWithoutRetries":%[3]d,"totalToolDuration":%d,"totalLinesAdded":0,"totalLinesRemoved":0,"totalDuration":%d,"startTime":%d,"modelUsage":{%s},"hasUnknownModelCost":false}`+"\n",
		w.id, cost, duration/4, duration/10, duration, run.totalsStartedAt.UnixMilli(), strings.Join(models, ","))
}
