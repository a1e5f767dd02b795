package sample

import (
	"fmt"
	"strings"
	"time"
)

var pi = &agent{
	source: "pi", models: []weighted[*model]{{60, sonnet}, {40, gptSol}},
	hasToolCalls: true, writeTranscript: writePi,
}

func writePi(h *home, run *clientRun) error {
	name := fmt.Sprintf(".pi/agent/sessions/-%s--/%s_%s.jsonl", run.project.getSlug(), strings.NewReplacer(":", "-", ".", "-").Replace(formatTimestamp(run.start)), run.id)
	return h.appendFile(name, run.end, func(f logFile) {
		ids, parent := newRandomSource(run.seed, 0), "null"
		writeMessage := func(at time.Time, format string, args ...any) {
			id := `"` + ids.drawHex(8) + `"`
			f.printf(`{"type":"message","id":%s,"parentId":%s,"timestamp":"%s","message":{`, id, parent, formatTimestamp(at))
			f.printf(format+"}}\n", args...)
			parent = id
		}
		f.printf(`{"type":"session","version":3,"id":%q,"timestamp":"%s","cwd":%q}`+"\n", run.id, formatTimestamp(run.start), run.project.getDirectory())
		getToolName := func(t tool) string { return t.getName("bash", "read", "edit", "grep", "") }
		for _, c := range run.calls {
			if c.prompt != "" {
				writeMessage(c.requestedAt, `"role":"user","content":[{"type":"text","text":"%s"}],"timestamp":%d`, c.prompt, c.requestedAt.UnixMilli())
			}
			var content []string
			if c.thinking != "" {
				content = append(content, fmt.Sprintf(`{"type":"thinking","thinking":"%s","thinkingSignature":"%s"}`, c.thinking, ids.drawCharacters(base62, 300)))
			}
			if c.reply != "" {
				content = append(content, fmt.Sprintf(`{"type":"text","text":"%s"}`, c.reply))
			}
			for _, t := range c.tools {
				content = append(content, fmt.Sprintf(`{"type":"toolCall","id":"call_%s","name":%q,"arguments":%s}`, t.id, getToolName(t), t.formatArguments("command", "path")))
			}
			u, m := c.usage, run.model
			writeMessage(c.at, `"role":"assistant","content":[%s],"api":%q,"provider":%q,"model":%q,"usage":{"input":%d,"output":%d,"cacheRead":%d,"cacheWrite":%d,"totalTokens":%d,"cost":{"input":%.8f,"output":%.8f,"cacheRead":%.8f,"cacheWrite":%.8f,"total":%.8f}},"stopReason":%q,"timestamp":%d,"responseId":"resp_%s"`,
				strings.Join(content, ","), selectIf(m.provider == "anthropic", "anthropic-messages", "openai-responses"), m.provider, m.name,
				u.Input, u.Output, u.CacheRead, u.sumCacheWrites(), u.sumPrompt()+u.Output,
				m.computeCost(Tokens{Input: u.Input}), m.computeCost(Tokens{Output: u.Output}), m.computeCost(Tokens{CacheRead: u.CacheRead}), m.computeCost(Tokens{CacheWriteUnknown: u.sumCacheWrites()}), m.computeCost(u),
				selectIf(len(c.tools) > 0, "toolUse", "stop"), c.requestedAt.UnixMilli(), c.id)
			for _, t := range c.tools {
				writeMessage(t.end, `"role":"toolResult","toolCallId":"call_%s","toolName":%q,"content":[{"type":"text","text":"%s"}],"isError":%t,"timestamp":%d`,
					t.id, getToolName(t), t.result, t.hasFailed, t.end.UnixMilli())
			}
		}
	})
}
