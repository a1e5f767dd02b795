package sample

import (
	"cmp"
	"fmt"
	"strconv"
	"time"
)

var codex = &agent{
	source: "codex", models: []weighted[*model]{{70, gptSol}, {30, gptTerra}},
	hasReasoning: true, hasToolCalls: true, hasSubagents: true, writeTranscript: writeCodex,
}

func writeCodex(h *home, run *clientRun) error {
	name := ".codex/sessions/" + run.start.UTC().Format("2006/01/02/rollout-2006-01-02T15-04-05-") + run.id + ".jsonl"
	err := h.appendFile(name, run.end, func(f logFile) {
		(&codexWriter{logFile: f, clientRun: run, ids: newRandomSource(run.seed, 0)}).writeRollout()
	})
	for t := range run.allSubagentCalls {
		err = cmp.Or(err, writeCodex(h, t.child))
	}
	return err
}

type codexWriter struct {
	logFile
	*clientRun
	ids                    randomSource
	ordinal                int
	turnID                 string
	turnUsage, threadUsage Tokens
}

func (w *codexWriter) writeLine(at time.Time, kind, format string, args ...any) {
	w.printf(`{"timestamp":"%s","ordinal":%d,"type":"%s","payload":{`, formatTimestamp(at), w.ordinal, kind)
	w.printf(format+"}}\n", args...)
	w.ordinal++
}

// writeResponseItem writes a conversation item that the model receives.
func (w *codexWriter) writeResponseItem(at time.Time, format string, args ...any) {
	w.writeLine(at, "response_item", format+`,"internal_chat_message_metadata_passthrough":{"turn_id":"%s"}`, append(args, w.turnID)...)
}

// writeCompletedItem writes a conversation item that the client displays.
func (w *codexWriter) writeCompletedItem(at time.Time, format string, args ...any) {
	w.writeLine(at, "event_msg", `"type":"item_completed","thread_id":"%s","turn_id":"%s","item":{%s},"completed_at_ms":%d`,
		w.id, w.turnID, fmt.Sprintf(format, args...), at.UnixMilli())
}

func (w *codexWriter) writeRollout() {
	source := `"source":"cli","thread_source":"user"`
	if w.parent != nil {
		source = fmt.Sprintf(`"parent_thread_id":%q,"source":{"subagent":{"thread_spawn":{"parent_thread_id":%[1]q,"depth":1,"agent_role":null}}},"thread_source":"subagent"`, w.parent.id)
	}
	w.writeLine(w.start, "session_meta", `"session_id":%q,"id":%q,"timestamp":"%s","cwd":%q,"originator":"codex_cli_rs","cli_version":"0.169.0",%s,"model_provider":"openai","base_instructions":{"text":"%s"},"history_mode":"paginated","git":{"commit_hash":"%s","branch":%q}`,
		w.getRoot().id, w.id, formatTimestamp(w.start), w.project.getDirectory(), source, w.language.prose.drawText(w.ids, 14_000), w.ids.drawHex(40), w.branch)
	for i := range w.calls {
		c := &w.calls[i]
		if c.prompt != "" {
			w.startTurn(c)
		}
		if w.shape.hasContextLines && c.prompt == "" {
			w.writeTurnContext(c.requestedAt, fmt.Sprintf(`,"user_instructions":"%s"`, w.language.prose.drawText(w.ids, 3_500)))
			w.writeTokenCount(c.requestedAt.Add(time.Millisecond), &w.calls[i-1]) // the client repeats the previous call's counts
		}
		w.writeResponse(c)
		if len(c.tools) == 0 {
			w.writeLine(c.at, "event_msg", `"type":"task_complete","turn_id":"%s","last_agent_message":"%s","completed_at":%d`, w.turnID, c.reply, c.at.Unix())
		}
	}
}

func (w *codexWriter) startTurn(c *call) {
	w.turnID, w.turnUsage = w.ids.drawUUID(), Tokens{}
	w.writeLine(c.requestedAt, "event_msg", `"type":"task_started","turn_id":"%s","started_at":%d,"model_context_window":258400,"collaboration_mode_kind":"default"`, w.turnID, c.requestedAt.Unix())
	w.writeTurnContext(c.requestedAt, "")
	w.writeResponseItem(c.requestedAt, `"type":"message","role":"user","content":[{"type":"input_text","text":"%s"}]`, c.prompt)
	w.writeCompletedItem(c.requestedAt, `"type":"UserMessage","id":"%s","content":[{"type":"text","text":"%s","text_elements":[]}]`, w.ids.drawUUID(), c.prompt)
}

func (w *codexWriter) writeTurnContext(at time.Time, extraFields string) {
	w.writeLine(at, "turn_context", `"turn_id":"%s","cwd":%q,"approval_policy":"on-request","model":%q,"effort":"medium","summary":"auto","sandbox_policy":{"type":"workspace-write"}%s`, w.turnID, w.project.getDirectory(), w.model.name, extraFields)
}

func (w *codexWriter) writeResponse(c *call) {
	if c.thinking != "" {
		w.writeResponseItem(c.at, `"type":"reasoning","id":"rs_%s","summary":[{"type":"summary_text","text":"%s"}],"content":null,"encrypted_content":"%s"`,
			c.id, c.thinking, w.ids.drawCharacters(base62+"-_", 900+4*len(c.thinking)))
	}
	if c.reply != "" {
		w.writeCompletedItem(c.at, `"type":"AgentMessage","id":"msg_%s","content":[{"type":"Text","text":"%s"}]`, c.id, c.reply)
		w.writeResponseItem(c.at, `"type":"message","id":"msg_%s","role":"assistant","content":[{"type":"output_text","text":"%s"}]`, c.id, c.reply)
	}
	for _, t := range c.tools {
		if t.kind == editTool {
			w.writeResponseItem(c.at, `"type":"custom_tool_call","status":"completed","call_id":"call_%s","name":"apply_patch","input":"*** Begin Patch\n*** Update File: %s\n+%s\n*** End Patch"`, t.id, escapeJSON(t.target), t.editText)
			continue
		}
		name := t.getName("exec_command", "read_file", "", "grep_files", "spawn_agent")
		w.writeResponseItem(c.at, `"type":"function_call","status":"completed","name":%q,"arguments":%s,"call_id":"call_%s"`, name, strconv.Quote(t.formatArguments("cmd", "file_path")), t.id)
	}
	w.turnUsage.add(c.usage)
	w.threadUsage.add(c.usage)
	if !w.shape.hasContextLines || w.seed%5 == 0 { // most public rollouts predate these records
		w.writeLine(c.at, "token_usage_record", `"thread_id":"%s","turn_id":"%s","session_id":"%s","response_id":"resp_%s","usage":%s,"turn_token_usage":%s,"thread_token_usage":%s`,
			w.id, w.turnID, w.getRoot().id, c.id, formatCodexUsage(c.usage), formatCodexUsage(w.turnUsage), formatCodexUsage(w.threadUsage))
	}
	at := c.at
	for _, t := range c.tools {
		if at = t.end; t.kind == shellTool {
			duration := t.end.Sub(t.start)
			w.writeCompletedItem(at, `"type":"CommandExecution","id":"call_%s","command":["/bin/bash","-lc",%q],"cwd":"file://%s","status":%q,"aggregated_output":"%s","exit_code":%d,"duration":{"secs":%d,"nanos":%d}`,
				t.id, t.target, w.project.getDirectory(), selectIf(t.hasFailed, "failed", "completed"), t.result, selectIf(t.hasFailed, 1, 0), duration/time.Second, duration%time.Second)
		}
		if t.imageBytes > 0 {
			w.writeResponseItem(at, `"type":"function_call_output","call_id":"call_%s","output":[{"type":"input_image","image_url":"data:image/png;base64,%s"}]`,
				t.id, w.ids.drawCharacters(base64Digits, t.imageBytes))
			continue
		}
		w.writeResponseItem(at, `"type":"%s_call_output","call_id":"call_%s","output":"%s"`, selectIf(t.kind == editTool, "custom_tool", "function"), t.id, t.result)
	}
	w.writeTokenCount(at, c)
}

func (w *codexWriter) writeTokenCount(at time.Time, c *call) {
	weeklyWindow := "null"
	if w.shape.hasContextLines {
		weeklyWindow = fmt.Sprintf(`{"used_percent":%d.0,"window_minutes":10080,"resets_at":%d}`, min(100, w.threadUsage.sumPrompt()/4_000_000), w.start.AddDate(0, 0, 7).Unix())
	}
	w.writeLine(at, "event_msg", `"type":"token_count","info":{"total_token_usage":%s,"last_token_usage":%s,"model_context_window":258400},"rate_limits":{"limit_id":"codex","primary":{"used_percent":%d.0,"window_minutes":300,"resets_at":%d},"secondary":%s}`,
		formatCodexUsage(w.threadUsage), formatCodexUsage(c.usage), min(100, w.threadUsage.sumPrompt()/400_000), w.start.Add(5*time.Hour).Unix(), weeklyWindow)
}

func formatCodexUsage(u Tokens) string {
	return fmt.Sprintf(`{"input_tokens":%d,"cached_input_tokens":%d,"cache_write_input_tokens":0,"output_tokens":%d,"reasoning_output_tokens":%d,"total_tokens":%d}`,
		u.sumPrompt(), u.CacheRead, u.Output, u.Reasoning, u.sumPrompt()+u.Output)
}
